// Compiles the portable kernels for one device, and keeps them between runs.
#pragma once

#include <sonde/kit/kernels.hpp>

#include "devices.hpp"

namespace sonde::opencl {

class Compiler {
 public:
  // Nothing is kept if `folder` is empty.
  Compiler(const Device& device, cl_context context, std::uint32_t lanes, std::string folder);

  Owned<cl_program> build(const kit::KernelInfo& kernel) const;

 private:
  std::string options_for(const kit::KernelInfo& kernel) const;
  Owned<cl_program> from_source(const std::string& doing, const std::string& source,
                                const std::string& options) const;
  // Null if the driver refuses it.
  Owned<cl_program> from_binary(const std::string& binary, const std::string& options) const;
  std::string binary_of(cl_program program) const;

  const Device& device_;
  const Api& api_;
  cl_context context_;
  std::uint32_t lanes_;
  std::string folder_;
};

}  // namespace sonde::opencl

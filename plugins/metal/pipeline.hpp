#pragma once

#include <sonde/kit/compute_device.hpp>

#include "objc.hpp"

namespace sonde::metal {

// A kernel, compiled for one device. Metal keeps what it has compiled in a cache of its own.
class Pipeline : public kit::Kernel {
 public:
  Pipeline(Id device, const std::string& name);

  Id id() const { return state_.get(); }
  std::uint32_t workgroup() const { return workgroup_; }

 private:
  Owned state_;
  std::uint32_t workgroup_ = 0;
};

}  // namespace sonde::metal

// Has the driver compile the embedded SPIR-V, and keeps the result between runs.
#pragma once

#include "context.hpp"

namespace sonde::levelzero {

class LoadedKernel : public kit::Kernel {
 public:
  // `folder` may be empty.
  LoadedKernel(const Context& context, const std::string& name, const std::string& folder);

  void append_to(ze_command_list_handle_t list, const kit::Dispatch& dispatch,
                 ze_event_handle_t event) const;

 private:
  const Api& api_;
  Owned<ze_module_handle_t> module_;
  Owned<ze_kernel_handle_t> kernel_;
};

}  // namespace sonde::levelzero

#include <mach/mach.h>

#include <span>

#include "platform/os.hpp"

namespace sonde::platform {

// Not host_statistics, which gives an old answer to a program that asks often.
os::ProcessorTicks os::processor_ticks() {
  natural_t count = 0;
  processor_info_array_t answer = nullptr;
  mach_msg_type_number_t words = 0;
  const host_t host = mach_host_self();
  const kern_return_t result =
      host_processor_info(host, PROCESSOR_CPU_LOAD_INFO, &count, &answer, &words);
  mach_port_deallocate(mach_task_self(), host);
  if (result != KERN_SUCCESS) return {};

  ProcessorTicks ticks{.processors = static_cast<int>(count)};
  for (const auto& load : std::span(reinterpret_cast<processor_cpu_load_info*>(answer), count)) {
    for (const int state : {CPU_STATE_USER, CPU_STATE_NICE, CPU_STATE_SYSTEM})
      ticks.working += load.cpu_ticks[state];
    ticks.idle += load.cpu_ticks[CPU_STATE_IDLE];
  }
  vm_deallocate(mach_task_self(), reinterpret_cast<vm_address_t>(answer), words * sizeof *answer);
  return ticks;
}

}  // namespace sonde::platform

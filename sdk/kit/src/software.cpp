#include <sonde/kit/software.hpp>

#include "host_cpu.hpp"

namespace sonde::kit {

void size_for_host_cpu(Traits& traits) {
  // A few workgroups for each core, so that none waits long for the last.
  constexpr std::uint32_t threads_per_cpu = 512;
  traits.runs_on_cpu = true;
  traits.has_own_memory = false;
  traits.resident_threads = threads_per_cpu * host_cpu_count();
  traits.l1_bytes = 0;
  traits.l2_bytes = 0;
  traits.last_cache_bytes = host_last_cache_bytes();
}

std::string host_cpu_share() { return std::to_string(host_cpu_count()) + " CPUs"; }

}  // namespace sonde::kit

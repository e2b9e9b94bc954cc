#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <sonde/kit/software.hpp>
#include <thread>

namespace sonde::kit {
namespace {

std::uint32_t allowed_cpu_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);  // More than a cpu_set_t holds.
}

}  // namespace

void size_for_host_cpu(Traits& traits) {
  // A few workgroups for each core, so that none waits long for the last.
  constexpr std::uint32_t threads_per_cpu = 512;
  traits.runs_on_cpu = true;
  traits.has_own_memory = false;
  traits.resident_threads = threads_per_cpu * allowed_cpu_count();
  traits.l1_bytes = 0;
  traits.l2_bytes = 0;
  traits.last_cache_bytes =
      std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
}

}  // namespace sonde::kit

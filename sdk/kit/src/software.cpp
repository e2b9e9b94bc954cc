#include <sched.h>

#include <algorithm>
#include <set>
#include <sonde/kit/software.hpp>
#include <sonde/probing.hpp>
#include <thread>

namespace sonde::kit {
namespace {

std::vector<unsigned> allowed_cpus() {
  cpu_set_t allowed;
  // It fails with more processors than a cpu_set_t holds.
  const bool known = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
  const unsigned end = known ? CPU_SETSIZE : std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < end; ++cpu) {
    if (!known || CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

// The last caches of those processors, each counted once. sysconf would give the whole package's,
// even in a virtual machine that has a small part of it.
std::uint64_t last_caches_of(const std::vector<unsigned>& cpus) {
  std::set<std::string> counted;
  std::uint64_t bytes = 0;
  for (const unsigned cpu : cpus) {
    for (const char* index : {"3", "2"}) {
      const std::string folder = plugin::system_path("/sys/devices/system/cpu/cpu" +
                                                     std::to_string(cpu) + "/cache/index" + index);
      const auto size = plugin::read_text(folder + "/size");
      if (!size) continue;
      if (counted.insert(plugin::read_text(folder + "/shared_cpu_list").value_or("")).second)
        bytes += plugin::parse_integer(size->substr(0, size->find('K'))).value_or(0) * 1024;
      break;
    }
  }
  return bytes;
}

}  // namespace

void size_for_host_cpu(Traits& traits) {
  // A few workgroups for each core, so that none waits long for the last.
  constexpr std::uint32_t threads_per_cpu = 512;
  const std::vector<unsigned> cpus = allowed_cpus();
  traits.runs_on_cpu = true;
  traits.has_own_memory = false;
  traits.resident_threads = threads_per_cpu * cpus.size();
  traits.l1_bytes = 0;
  traits.l2_bytes = 0;
  traits.last_cache_bytes = last_caches_of(cpus);
}

}  // namespace sonde::kit

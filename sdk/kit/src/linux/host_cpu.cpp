#include "../host_cpu.hpp"

#include <sched.h>

#include <algorithm>
#include <map>
#include <sonde/probing.hpp>
#include <thread>

namespace sonde::kit {
namespace {

std::vector<unsigned> allowed_cpu_numbers() {
  cpu_set_t mask;
  const bool known = sched_getaffinity(0, sizeof(mask), &mask) == 0;
  const unsigned end = known ? CPU_SETSIZE : std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < end; ++cpu) {
    if (!known || CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace

std::size_t host_cpu_count() { return allowed_cpu_numbers().size(); }

// Not sysconf's figure, which on AMD is the whole socket's however few of its cores are in use.
std::uint64_t host_last_cache_bytes() {
  std::map<std::string, std::uint64_t> bytes_by_sharers;
  for (const unsigned cpu : allowed_cpu_numbers()) {
    for (const char* index : {"/cache/index3/", "/cache/index2/"}) {
      const std::string folder =
          plugin::system_path("/sys/devices/system/cpu/cpu" + std::to_string(cpu) + index);
      const auto size = plugin::read_text(folder + "size");
      if (!size || !size->ends_with('K')) continue;
      bytes_by_sharers[plugin::read_text(folder + "shared_cpu_list").value_or("")] =
          plugin::parse_integer(size->substr(0, size->size() - 1)).value_or(0) * 1024;
      break;
    }
  }
  std::uint64_t total = 0;
  for (const auto& [sharers, bytes] : bytes_by_sharers) total += bytes;
  return total;
}

}  // namespace sonde::kit

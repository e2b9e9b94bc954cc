// The CPUs on which Linux lets the calling thread run.
#pragma once

#ifdef __linux__

#include <sched.h>

#include <vector>

namespace sonde::plugin {

inline constexpr unsigned affinity_word_bits = 8 * sizeof(unsigned long);

// A bit for each CPU. Empty if it cannot be read.
inline std::vector<unsigned long> affinity_mask() {
  constexpr unsigned most_cpus = 8192;  // The kernel's own limit.
  std::vector<unsigned long> mask(most_cpus / affinity_word_bits);
  if (sched_getaffinity(0, most_cpus / 8, reinterpret_cast<cpu_set_t*>(mask.data())) != 0)
    mask.clear();
  return mask;
}

}  // namespace sonde::plugin

#endif

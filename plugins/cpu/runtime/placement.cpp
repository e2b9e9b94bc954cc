#include "runtime/placement.hpp"

#ifdef __APPLE__
#include <pthread.h>
#else
#include <sonde/affinity.hpp>
#endif

namespace sonde::cpu {

#ifdef __APPLE__

Placement current_placement() { return {qos_class_self()}; }

void set_placement(const Placement& placement) {
  const auto service = static_cast<qos_class_t>(placement.front());
  pthread_set_qos_class_self_np(service == QOS_CLASS_UNSPECIFIED ? QOS_CLASS_DEFAULT : service, 0);
}

// Background threads are held to the efficiency cores. Others fill the fastest cores first.
void place_thread(std::span<const Cpu> team, unsigned /*thread*/) {
  set_placement({team.front().kind == 0 ? QOS_CLASS_USER_INTERACTIVE : QOS_CLASS_BACKGROUND});
}

#else

Placement current_placement() { return plugin::affinity_mask(); }

void set_placement(const Placement& placement) {
  sched_setaffinity(0, placement.size() * sizeof(placement[0]),
                    reinterpret_cast<const cpu_set_t*>(placement.data()));
}

void place_thread(std::span<const Cpu> team, unsigned thread) {
  const unsigned number = team[thread].number;
  Placement mask(number / plugin::affinity_word_bits + 1);
  mask.back() = 1UL << number % plugin::affinity_word_bits;
  set_placement(mask);
}

#endif

}  // namespace sonde::cpu

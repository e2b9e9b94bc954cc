// A Mac's processors and memory.
#pragma once

#include "machine/isa.hpp"
#include "machine/sysctl.hpp"
#include "machine/topology.hpp"

namespace sonde::cpu {

// A performance level is a kind of core. No thread can name a CPU, so they are numbered from the
// fastest. Throws if there are none.
Topology mac_topology(const Sysctl& mac);
Identity mac_identity(const Sysctl& mac);
// File cache and purgeable memory count as free.
std::optional<std::uint64_t> mac_free_memory(const Sysctl& mac);

}  // namespace sonde::cpu

// The topology under Linux.
#pragma once

#include "machine/topology.hpp"

namespace sonde::cpu {

// As read_topology, with the CPUs in no order.
Topology hwloc_layout(const std::string& sysroot);

}  // namespace sonde::cpu

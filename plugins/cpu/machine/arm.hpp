// What Linux and macOS say of a 64-bit Arm processor.
#pragma once

#include <cstdint>

#include "machine/isa.hpp"
#include "machine/sysctl.hpp"
#include "machine/topology.hpp"

namespace sonde::cpu {

// From the auxiliary vector's AT_HWCAP and AT_HWCAP2.
Isa decode_hwcaps(std::uint64_t first, std::uint64_t second);
Isa arm_isa_named(const std::vector<std::string>& features);
Isa arm_isa_of(const Sysctl& mac);
std::vector<std::string_view> arm_names(const Isa& isa);
// Empty on another architecture.
Isa host_arm_isa();

// From each CPU's implementer and part in a /proc/cpuinfo: "Cortex-X925 + Cortex-A725". It also
// names the topology's kinds of core. Empty if that is not an Arm machine's.
Identity identify_arm(const std::string& cpuinfo, Topology& topology);

}  // namespace sonde::cpu

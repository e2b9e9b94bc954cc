// Which row of sonde/peaks.hpp says what a core does in a cycle.
#pragma once

#include <sonde/peaks.hpp>

#include "machine/isa.hpp"

namespace sonde::cpu {

// Null where the model does not settle it: Xeons of one model have one 512-bit unit or two, and
// Zen 5 has 256-bit units or 512-bit ones.
const plugin::Architecture* core_architecture(const Identity& identity, const Isa& isa);

}  // namespace sonde::cpu

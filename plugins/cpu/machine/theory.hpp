// The arithmetic peak, from what a core is known to do in a cycle.
#pragma once

#include <optional>

#include "machine/isa.hpp"

namespace sonde::cpu {

// Of f32, with a multiply-add as two. Nothing where CPUID does not settle it: Xeons of one model
// have one 512-bit unit or two, and Zen 5 has 256-bit units or 512-bit ones.
std::optional<unsigned> operations_per_cycle(const Identity& identity, const Isa& isa);

}  // namespace sonde::cpu

#pragma once

#include "runtime/context.hpp"

namespace sonde::cpu::ml::onednn {

inline constexpr std::string_view implementation = "onednn";

// As far as can be told without loading the library.
bool may_run(const Isa& isa, DataType type);

// Loads the library. Throws SONDE_ABSENT without one, and SONDE_UNSUPPORTED for what it runs badly.
std::unique_ptr<plugin::Bench> open(Context& context, const Case& wanted);

}  // namespace sonde::cpu::ml::onednn

#include "machine/theory.hpp"

#include <algorithm>

namespace sonde::cpu {
namespace {

std::string_view x86_row(const Identity& identity) {
  // Haswell, Broadwell, and the Skylake client core up to Comet Lake.
  constexpr unsigned intel_models[] = {0x3C, 0x3F, 0x45, 0x46, 0x3D, 0x47, 0x4F,
                                       0x56, 0x4E, 0x5E, 0x8E, 0x9E, 0xA5, 0xA6};
  if (identity.vendor == "AuthenticAMD") {
    if (identity.family == 0x17 && identity.model < 0x30) return "zen";
    if (identity.family == 0x17 || identity.family == 0x19) return "zen2";
  }
  const bool haswell = identity.vendor == "GenuineIntel" && identity.family == 6 &&
                       std::ranges::count(intel_models, identity.model) > 0;
  return haswell ? "haswell" : "";
}

std::string_view arm_row(const std::string& core) {
  if (core == "Neoverse N1" || core == "Neoverse N2") return "neoverse-n";
  return core == "Neoverse V1" || core == "Neoverse V2" ? "neoverse-v" : "";
}

}  // namespace

const plugin::Architecture* core_architecture(const Identity& identity, const Isa& isa) {
  if (identity.virtualised) return nullptr;  // A virtual CPU may be a core or half of one.
  if (isa.neon) return plugin::find_architecture(arm_row(identity.name));
  return isa.has_avx2() ? plugin::find_architecture(x86_row(identity)) : nullptr;
}

}  // namespace sonde::cpu

#include "machine/theory.hpp"

#include <algorithm>

namespace sonde::cpu {

std::optional<unsigned> operations_per_cycle(const Identity& identity, const Isa& isa) {
  constexpr unsigned two_256_bit_units = 32;
  // Haswell, Broadwell, and the Skylake client core up to Comet Lake.
  constexpr unsigned intel_models[] = {0x3C, 0x3F, 0x45, 0x46, 0x3D, 0x47, 0x4F,
                                       0x56, 0x4E, 0x5E, 0x8E, 0x9E, 0xA5, 0xA6};
  // A virtual CPU may be a core or half of one.
  if (identity.virtualised || !isa.has_avx2()) return std::nullopt;
  if (identity.vendor == "AuthenticAMD") {
    if (identity.family == 0x17 && identity.model < 0x30) return two_256_bit_units / 2;  // Zen.
    if (identity.family == 0x17 || identity.family == 0x19)
      return two_256_bit_units;  // Zen 2 to 4.
  }
  if (identity.vendor == "GenuineIntel" && identity.family == 6 &&
      std::ranges::count(intel_models, identity.model) > 0) {
    return two_256_bit_units;
  }
  return std::nullopt;
}

}  // namespace sonde::cpu

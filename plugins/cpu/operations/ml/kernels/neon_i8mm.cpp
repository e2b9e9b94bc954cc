#include "mmla.hpp"

namespace sonde::cpu::ml::neon_i8mm {
namespace {

struct Products {
  using Sum = std::uint32_t;
  SONDE_INLINE static Pieces add(Pieces sums, Pieces a, Pieces b) {
    asm("smmla %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
    return sums;
  }
};

constexpr PackedKernels kernels = mmla_kernels<std::uint8_t, Products>("neon_i8mm");

}  // namespace

const PackedKernels& i8_kernels() { return kernels; }

}  // namespace sonde::cpu::ml::neon_i8mm

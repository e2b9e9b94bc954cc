#include "mmla.hpp"

namespace sonde::cpu::ml::neon_bf16 {
namespace {

struct Products {
  using Sum = float;
  SONDE_INLINE static Pieces add(Pieces sums, Pieces a, Pieces b) {
    asm("bfmmla %0.4s, %1.8h, %2.8h" : "+w"(sums) : "w"(a), "w"(b));
    return sums;
  }
};

constexpr PackedKernels kernels = mmla_kernels<std::uint16_t, Products>("neon_bf16");

}  // namespace

const PackedKernels& bf16_kernels() { return kernels; }

}  // namespace sonde::cpu::ml::neon_bf16

#include <arm_neon.h>

#include "ceilings/kernels/arm/tile_loop.hpp"

namespace sonde::cpu {
namespace {

SONDE_NEON_PRODUCT(HalfProduct, float16_t, "fmla %0.8h, %1.8h, %2.8h");

// A sum of 32 terms in f16 is off by about 0.3%, so it is then emptied into a wider one.
void multiply_halves(const std::uint32_t* a, const std::uint32_t* b, std::byte* sums,
                     std::uint64_t steps) {
  constexpr std::uint64_t most_steps = 32;
  float32x4_t total{};
  for (std::uint64_t done = 0; done < steps; done += most_steps) {
    const float16x8_t part =
        tile_total<HalfProduct>(a, b, steps - done < most_steps ? steps - done : most_steps);
    total += vcvt_f32_f16(vget_low_f16(part)) + vcvt_high_f32_f16(part);
  }
  store(sums, total);
}

}  // namespace

KernelSet neon_fp16_set() {
  static constexpr TileKernel tiles[] = {vector_tile(DataType::f16, multiply_halves)};
  return {"neon_fp16", {}, tiles};
}

}  // namespace sonde::cpu

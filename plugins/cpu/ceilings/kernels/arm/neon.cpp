#include <arm_neon.h>

#include "ceilings/kernels/arm/neon_memory.hpp"
#include "ceilings/kernels/arm/tile_loop.hpp"

namespace sonde::cpu {
namespace {

SONDE_NEON_PRODUCT(SingleProduct, float, "fmla %0.4s, %1.4s, %2.4s");
SONDE_NEON_PRODUCT(DoubleProduct, double, "fmla %0.2d, %1.2d, %2.2d");

// Without the dot product: 16-bit products, added in pairs twice.
struct PairwiseDot {
  static Quad next(Quad x, Quad neighbour, Quad constant) {
    const int8x16_t a = vreinterpretq_s8_u32(neighbour);
    const int8x16_t b = vreinterpretq_s8_u32(constant);
    const int32x4_t low = vpaddlq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)));
    return x + vreinterpretq_u32_s32(vpaddq_s32(low, vpaddlq_s16(vmull_high_s8(a, b))));
  }
};

}  // namespace

KernelSet neon_set() {
  static constexpr ChainKernel chains[] = {
      chain_kernel<std::uint16_t, 16, MultiplyAndAdd>(DataType::i16),
      chain_kernel<std::uint32_t, 16, MultiplyAndAdd>(DataType::i32),
      chain_kernel<std::uint32_t, 16, PairwiseDot, 16>(DataType::i8)};
  static constexpr TileKernel tiles[] = {
      vector_tile(DataType::tf32, multiply_vectors<SingleProduct>),
      vector_tile(DataType::f64, multiply_vectors<DoubleProduct>)};
  static constexpr MemoryKernels memory = memory_kernels(NeonLoops::sum);
  return {"neon", chains, tiles, &memory};
}

// NEON cannot multiply 64-bit lanes.
KernelSet scalar_set() {
  constexpr unsigned count = 16;
  static constexpr ChainKernel chains[] = {
      {DataType::i64, 8, count, advance_chains<std::uint64_t, count, MultiplyAndAdd>}};
  return {"scalar", chains};
}

}  // namespace sonde::cpu

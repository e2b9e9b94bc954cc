#include "ceilings/kernels/arm/tile_loop.hpp"

namespace sonde::cpu {
namespace {

SONDE_NEON_PRODUCT(Bf16Dot, float, "bfdot %0.4s, %1.8h, %2.8h");
SONDE_NEON_PRODUCT(Bf16Matrix, float, "bfmmla %0.4s, %1.8h, %2.8h");

}  // namespace

KernelSet neon_bf16_set() {
  static constexpr TileKernel tiles[] = {vector_tile(DataType::bf16, multiply_vectors<Bf16Dot>),
                                         matrix_tile(DataType::bf16, multiply_vectors<Bf16Matrix>)};
  return {"neon_bf16", {}, tiles};
}

}  // namespace sonde::cpu

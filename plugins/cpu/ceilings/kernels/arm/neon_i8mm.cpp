#include "ceilings/kernels/arm/tile_loop.hpp"

namespace sonde::cpu {
namespace {

SONDE_NEON_PRODUCT(ByteMatrix, std::uint32_t, "smmla %0.4s, %1.16b, %2.16b");

}  // namespace

KernelSet neon_i8mm_set() {
  static constexpr TileKernel tiles[] = {matrix_tile(DataType::i8, multiply_vectors<ByteMatrix>)};
  return {"neon_i8mm", {}, tiles};
}

}  // namespace sonde::cpu

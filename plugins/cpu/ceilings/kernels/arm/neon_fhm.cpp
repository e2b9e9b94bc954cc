#include "ceilings/kernels/arm/tile_loop.hpp"

namespace sonde::cpu {
namespace {

SONDE_NEON_PRODUCT(MixedProduct, float, "fmlal %0.4s, %1.4h, %2.4h\n fmlal2 %0.4s, %1.4h, %2.4h");

constexpr TileKernel mixed_tile() {
  TileKernel tile = vector_tile(DataType::f16, multiply_vectors<MixedProduct>);
  tile.mixed = true;
  return tile;
}

}  // namespace

KernelSet neon_fhm_set() {
  static constexpr TileKernel tiles[] = {mixed_tile()};
  return {"neon_fhm", {}, tiles};
}

}  // namespace sonde::cpu

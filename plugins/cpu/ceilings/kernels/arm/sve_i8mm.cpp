#include "ceilings/kernels/arm/sve_loops.hpp"

namespace sonde::cpu {
namespace {

SONDE_SVE_STEP(ByteMatrix, "smmla %0.s, %1.b, %2.b");

}  // namespace

KernelSet sve_i8mm_set() {
  static const TileKernel tiles[] = {sve_tile<ByteMatrix, true, std::uint32_t>(DataType::i8)};
  return {"sve_i8mm", {}, tiles};
}

}  // namespace sonde::cpu

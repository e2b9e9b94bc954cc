#include "ceilings/kernels/arm/sve_loops.hpp"

namespace sonde::cpu {
namespace {

SONDE_SVE_STEP(Bf16Dot, "bfdot %0.s, %1.h, %2.h");
SONDE_SVE_STEP(Bf16Matrix, "bfmmla %0.s, %1.h, %2.h");

}  // namespace

KernelSet sve_bf16_set() {
  static const TileKernel tiles[] = {sve_tile<Bf16Dot, false, float>(DataType::bf16),
                                     sve_tile<Bf16Matrix, true, float>(DataType::bf16)};
  return {"sve_bf16", {}, tiles};
}

}  // namespace sonde::cpu

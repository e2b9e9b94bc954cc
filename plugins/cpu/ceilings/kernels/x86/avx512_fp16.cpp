#include "ceilings/kernels/x86/steps.hpp"

namespace sonde::cpu {

KernelSet avx512_fp16_set() {
  static constexpr ChainKernel chains[] = {chain_kernel<_Float16, 64, SquareAndAdd>(DataType::f16)};
  return {"avx512_fp16", chains};
}

}  // namespace sonde::cpu

#include "ceilings/kernels/x86_steps.hpp"

namespace sonde::cpu {

constexpr ChainKernel avx512_fp16_chains[] = {
    chain_kernel<_Float16, 64, SquareAndAdd>(DataType::f16)};

}  // namespace sonde::cpu

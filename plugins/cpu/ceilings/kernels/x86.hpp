// Constants, so that no code of a newer instruction set runs before it is chosen.
#pragma once

#include "ceilings/kernels/kernels.hpp"

namespace sonde::cpu {

extern const ChainKernel sse2_chains[6], avx2_chains[6], avx512_chains[6];
extern const ChainKernel avx_vnni_chains[1], avx512_vnni_chains[1], avx512_fp16_chains[1];
extern const TileKernel avx512_bf16_tile, amx_bf16_tile, amx_int8_tile;
extern const MemoryKernels sse2_memory, avx2_memory, avx512_memory;

}  // namespace sonde::cpu

// The sparse_product kernels. They need newer drivers than the dense ones, so they are a module of
// their own.
#include "instructions.h"

#if __CUDA_ARCH__ == 900
WGMMA_KERNEL(wgmma_f16_sparse, sparse, 32, "f32.f16.f16", ",1,1,0", f32, 128)
WGMMA_KERNEL(wgmma_bf16_sparse, sparse, 32, "f32.bf16.bf16", ",1,1,0", f32, 128)
WGMMA_KERNEL(wgmma_fp8_sparse, sparse, 64, "f32.e4m3.e4m3", ",1,1", f32, 128)
WGMMA_KERNEL(wgmma_i8_sparse, sparse, 64, "s32.s8.s8", "", u32, 128)
#else
MMA_KERNEL(m16n8k32_f16_sparse, sparse, 16, 32, "f32.f16.f16.f32", u32, f32, 4, 4, 4)
MMA_KERNEL(m16n8k32_bf16_sparse, sparse, 16, 32, "f32.bf16.bf16.f32", u32, f32, 4, 4, 4)
MMA_KERNEL(m16n8k64_i8_sparse, sparse, 16, 64, "s32.s8.s8.s32", u32, u32, 4, 4, 4)
#endif
#if __CUDA_ARCH__ == 890
MMA_KERNEL(m16n8k64_fp8_sparse, sparse, 16, 64, "f32.e4m3.e4m3.f32", u32, f32, 4, 4, 4)
#endif

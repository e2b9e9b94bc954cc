// The tile_product kernels.
#include "instructions.h"

#if __CUDA_ARCH__ == 750
MMA_KERNEL(m16n8k8_f16, dense, 16, 8, "f32.f16.f16.f32", u32, f32, 2, 1, 4)
MMA_KERNEL(m16n8k8_f16_narrow, dense, 16, 8, "f16.f16.f16.f16", u32, f16x2, 2, 1, 2)
MMA_KERNEL(m8n8k16_i8, dense, 8, 16, "s32.s8.s8.s32", u32, u32, 1, 1, 2)
#elif __CUDA_ARCH__ == 900
MMA_KERNEL(m16n8k8_f64, dense, 16, 8, "f64.f64.f64.f64", f64, f64, 4, 2, 4)
WGMMA_KERNEL(wgmma_f16, dense, 16, "f32.f16.f16", ",1,1,0,0", f32, 128)
WGMMA_KERNEL(wgmma_f16_narrow, dense, 16, "f16.f16.f16", ",1,1,0,0", f16x2, 64)
WGMMA_KERNEL(wgmma_bf16, dense, 16, "f32.bf16.bf16", ",1,1,0,0", f32, 128)
WGMMA_KERNEL(wgmma_tf32, dense, 8, "f32.tf32.tf32", ",1,1", f32, 128)
WGMMA_KERNEL(wgmma_fp8, dense, 32, "f32.e4m3.e4m3", ",1,1", f32, 128)
WGMMA_KERNEL(wgmma_i8, dense, 32, "s32.s8.s8", "", u32, 128)
#else
MMA_KERNEL(m16n8k16_f16, dense, 16, 16, "f32.f16.f16.f32", u32, f32, 4, 2, 4)
MMA_KERNEL(m16n8k16_f16_narrow, dense, 16, 16, "f16.f16.f16.f16", u32, f16x2, 4, 2, 2)
MMA_KERNEL(m16n8k16_bf16, dense, 16, 16, "f32.bf16.bf16.f32", u32, f32, 4, 2, 4)
MMA_KERNEL(m16n8k8_tf32, dense, 16, 8, "f32.tf32.tf32.f32", u32, f32, 4, 2, 4)
MMA_KERNEL(m16n8k32_i8, dense, 16, 32, "s32.s8.s8.s32", u32, u32, 4, 2, 4)
MMA_KERNEL(m8n8k4_f64, dense, 8, 4, "f64.f64.f64.f64", f64, f64, 1, 1, 2)
#endif
#if __CUDA_ARCH__ == 890
MMA_KERNEL(m16n8k32_fp8, dense, 16, 32, "f32.e4m3.e4m3.f32", u32, f32, 4, 2, 4)
#endif

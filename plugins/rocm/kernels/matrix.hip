// A tile_product or sparse_product kernel for each matrix instruction that is a processor's fastest
// for its type. Parameters: iterations, 0. Each is named for its type and K, as in matrix.cpp.

// clang-format off
namespace sk_matrix {
#include "prelude/hip.h"
#include "wave_tiles.hpp"
#include "wave_product.h"
// clang-format on

using namespace sonde::rocm::tiles;

template <class Element, int Count>
using Vector = Element __attribute__((ext_vector_type(Count)));

template <class Operand, int Times>
struct Widened {
  using Type = Operand;
};
template <class Element, int Count>
struct Widened<Vector<Element, Count>, 2> {
  using Type = Vector<Element, 2 * Count>;
};

// `product` is of a, b and c, whose elements are a Register each. `widening` is how many times
// longer b is than a. With room for two waves, the compiler keeps the sums in one set of registers
// and copies none.
#define PRODUCT_KERNEL(name, wave, row_parts, factor, widening, SumType, Register, product, ...) \
  struct Mma_##name {                                                                            \
    using A = __VA_ARGS__;                                                                       \
    using B = Widened<A, widening>::Type;                                                        \
    using Sum = SumType;                                                                         \
    static constexpr u32 lanes = wave, parts = row_parts, scale = factor;                        \
    SK_FN void add_product(Sum* sums, A a, B b) {                                                \
      Vector<Register, 256 / wave> c;                                                            \
      SK_UNROLL for (u32 i = 0; i < 256 / wave; ++i) c[i] = sums[i];                             \
      c = product;                                                                               \
      SK_UNROLL for (u32 i = 0; i < 256 / wave; ++i) sums[i] = c[i];                             \
    }                                                                                            \
  };                                                                                             \
  extern "C" __attribute__((global, SK_LAUNCH_BOUNDS(block_threads),                             \
                            amdgpu_waves_per_eu(2))) void sonde_##name(SK_ARGUMENTS) {           \
    Mma_##name mma;                                                                              \
    ((SumType*)sk_buffer2)[SK_GROUP * block_threads + SK_LOCAL] =                                \
        wave_product(mma, (const Mma_##name::A*)sk_buffer0, (const Mma_##name::B*)sk_buffer1,    \
                     SK_LOCAL % wave, SK_PARAM(0), SK_PARAM(1));                                 \
  }
#define MATRIX_KERNEL(name, wave, parts, factor, ...) \
  PRODUCT_KERNEL(name, wave, parts, factor, 1, __VA_ARGS__)
#define SPARSE_KERNEL(name, wave, parts, factor, ...) \
  PRODUCT_KERNEL(name, wave, parts, factor, 2, __VA_ARGS__)

// ---- MFMA ----

#define MFMA(instruction) __builtin_amdgcn_mfma_##instruction(a, b, c, 0, 0, 0)
#define MFMA_KERNEL(name, Sum, Register, instruction, ...) \
  MATRIX_KERNEL(mfma_##name, 64, 4, 1, Sum, Register, MFMA(instruction), __VA_ARGS__)

#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__)
#define CDNA 3
#elif defined(__gfx950__)
#define CDNA 4
#elif defined(__gfx90a__)
#define CDNA 2
#elif defined(__gfx908__)
#define CDNA 1
#else
#define CDNA 0
#endif

#if CDNA >= 1
MFMA_KERNEL(f32_k4, f32, f32, f32_16x16x4f32, f32)
#endif
#if CDNA >= 2
MFMA_KERNEL(f64_k4, f64, f64, f64_16x16x4f64, f64)
#endif
#if CDNA >= 1 && CDNA <= 3
MFMA_KERNEL(f16_k16, f32, f32, f32_16x16x16f16, Vector<f16, 4>)
#endif
#if CDNA == 1
MFMA_KERNEL(bf16_k8, f32, f32, f32_16x16x8bf16, Vector<short, 2>)
#endif
#if CDNA == 1 || CDNA == 2
MFMA_KERNEL(i8_k16, u32, i32, i32_16x16x16i8, i32)
#endif
#if CDNA == 2 || CDNA == 3
MFMA_KERNEL(bf16_k16, f32, f32, f32_16x16x16bf16_1k, Vector<short, 4>)
#endif
#if CDNA == 3
MFMA_KERNEL(tf32_k8, f32, f32, f32_16x16x8_xf32, Vector<f32, 2>)
MFMA_KERNEL(i8_k32, u32, i32, i32_16x16x32_i8, long)
// Its fp8 is FNUZ, in which the inputs' bits stand for half as much.
MATRIX_KERNEL(mfma_fp8_k32, 64, 4, 4, f32, f32, MFMA(f32_16x16x32_fp8_fp8), long)

#define SMFMAC(instruction) __builtin_amdgcn_smfmac_##instruction(a, b, c, even_columns, 0, 0)
SPARSE_KERNEL(smfmac_f16_k32, 64, 4, 1, f32, f32, SMFMAC(f32_16x16x32_f16), Vector<f16, 4>)
SPARSE_KERNEL(smfmac_bf16_k32, 64, 4, 1, f32, f32, SMFMAC(f32_16x16x32_bf16), Vector<short, 4>)
SPARSE_KERNEL(smfmac_i8_k64, 64, 4, 1, u32, i32, SMFMAC(i32_16x16x64_i8), Vector<i32, 2>)
SPARSE_KERNEL(smfmac_fp8_k64, 64, 4, 4, f32, f32, SMFMAC(f32_16x16x64_fp8_fp8), Vector<i32, 2>)
#endif
#if CDNA == 4
MFMA_KERNEL(f16_k32, f32, f32, f32_16x16x32_f16, Vector<f16, 8>)
MFMA_KERNEL(bf16_k32, f32, f32, f32_16x16x32_bf16, Vector<__bf16, 8>)
MFMA_KERNEL(i8_k64, u32, i32, i32_16x16x64_i8, Vector<i32, 4>)
// Both formats are E4M3, and 127 is a scale of one.
MATRIX_KERNEL(mfma_fp8_k128, 64, 4, 1, f32, f32,
              __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a, b, c, 0, 0, 0, 127, 0, 127),
              Vector<i32, 8>)
#endif

// ---- WMMA, in waves of 32 ----

#define WMMA(instruction) __builtin_amdgcn_wmma_##instruction(a, b, c)
#define SIGNED_WMMA(instruction) __builtin_amdgcn_wmma_##instruction(true, a, true, b, c, false)

#if __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12) && defined(__GFX12__)
MATRIX_KERNEL(wmma_f16_k16, 32, 2, 1, f32, f32, WMMA(f32_16x16x16_f16_w32_gfx12), Vector<f16, 8>)
MATRIX_KERNEL(wmma_bf16_k16, 32, 2, 1, f32, f32, WMMA(f32_16x16x16_bf16_w32_gfx12),
              Vector<short, 8>)
MATRIX_KERNEL(wmma_fp8_k16, 32, 2, 1, f32, f32, WMMA(f32_16x16x16_fp8_fp8_w32_gfx12),
              Vector<i32, 2>)
MATRIX_KERNEL(wmma_i8_k16, 32, 2, 1, u32, i32, SIGNED_WMMA(i32_16x16x16_iu8_w32_gfx12),
              Vector<i32, 2>)

#define SWMMAC(instruction) __builtin_amdgcn_swmmac_##instruction##_w32(a, b, c, even_columns)
SPARSE_KERNEL(swmmac_f16_k32, 32, 2, 1, f32, f32, SWMMAC(f32_16x16x32_f16), Vector<f16, 8>)
SPARSE_KERNEL(swmmac_bf16_k32, 32, 2, 1, f32, f32, SWMMAC(f32_16x16x32_bf16), Vector<short, 8>)
SPARSE_KERNEL(swmmac_fp8_k32, 32, 2, 1, f32, f32, SWMMAC(f32_16x16x32_fp8_fp8), Vector<i32, 2>)
SPARSE_KERNEL(swmmac_i8_k32, 32, 2, 1, u32, i32,
              __builtin_amdgcn_swmmac_i32_16x16x32_iu8_w32(true, a, true, b, c, even_columns,
                                                           false),
              Vector<i32, 2>)
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
MATRIX_KERNEL(wmma_f16_k16, 32, 1, 1, f32, f32, WMMA(f32_16x16x16_f16_w32), Vector<f16, 16>)
MATRIX_KERNEL(wmma_bf16_k16, 32, 1, 1, f32, f32, WMMA(f32_16x16x16_bf16_w32), Vector<short, 16>)
MATRIX_KERNEL(wmma_i8_k16, 32, 1, 1, u32, i32, SIGNED_WMMA(i32_16x16x16_iu8_w32), Vector<i32, 4>)
#endif

}  // namespace sk_matrix

// The matrix instructions, as the PTX ISA spells them, and a tile_product kernel for each.
// Parameters: iterations, 0.

// clang-format off
#include "prelude/cuda.h"
#include "tiles.hpp"
#include "tile_product.h"
// clang-format on

using namespace sonde::cuda::tiles;

#define MATRIX_KERNEL(name) \
  extern "C" __attribute__((global, launch_bounds(block_threads))) void sonde_##name(SK_ARGUMENTS)
#define OWN_SUM(Sum) ((Sum*)sk_buffer2)[SK_GROUP * block_threads + SK_LOCAL]

// ---- mma.sync. The operand lists are named for their registers of A, of B and of sums. ----

#define OPERANDS_1_1_2(word, sum) \
  " {%0,%1},{%2},{%3},{%0,%1};" : "+" sum(d[0]), "+" sum(d[1]) : word(a[0]), word(b[0])
#define FOUR_SUMS(sum) "+" sum(d[0]), "+" sum(d[1]), "+" sum(d[2]), "+" sum(d[3])
#define OPERANDS_2_1_4(word, sum) \
  " {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};" : FOUR_SUMS(sum) : word(a[0]), word(a[1]), word(b[0])
#define OPERANDS_4_2_4(word, sum)                                        \
  " {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};" : FOUR_SUMS(sum) \
      : word(a[0]), word(a[1]), word(a[2]), word(a[3]), word(b[0]), word(b[1])

#define CONSTRAINT_u32 "r"
#define CONSTRAINT_f32 "f"
#define CONSTRAINT_f64 "d"

#define MMA_KERNEL(shape, type, types, WordType, SumType, A, B, SUMS)                              \
  struct Mma_##shape##_##type {                                                                    \
    using Word = WordType;                                                                         \
    using Sum = SumType;                                                                           \
    static constexpr u32 rows = 8 * A / B;                                                         \
    static constexpr u32 b_words = B;                                                              \
    SK_FN void add_product(Sum* d, const Word* a, const Word* b) {                                 \
      asm volatile("mma.sync.aligned." #shape ".row.col." types OPERANDS_##A##_##B##_##SUMS(       \
          CONSTRAINT_##WordType, CONSTRAINT_##SumType));                                           \
    }                                                                                              \
  };                                                                                               \
  MATRIX_KERNEL(shape##_##type) {                                                                  \
    Mma_##shape##_##type mma;                                                                      \
    OWN_SUM(SumType) = warp_product(mma, (const WordType*)sk_buffer0, (const WordType*)sk_buffer1, \
                                    SK_LOCAL % 32, SK_PARAM(0), SK_PARAM(1));                      \
  }

#if __CUDA_ARCH__ == 750
MMA_KERNEL(m16n8k8, f16, "f32.f16.f16.f32", u32, f32, 2, 1, 4)
MMA_KERNEL(m8n8k16, i8, "s32.s8.s8.s32", u32, u32, 1, 1, 2)
#elif __CUDA_ARCH__ == 900
MMA_KERNEL(m16n8k8, f64, "f64.f64.f64.f64", f64, f64, 4, 2, 4)
#else
MMA_KERNEL(m16n8k16, f16, "f32.f16.f16.f32", u32, f32, 4, 2, 4)
MMA_KERNEL(m16n8k16, bf16, "f32.bf16.bf16.f32", u32, f32, 4, 2, 4)
MMA_KERNEL(m16n8k8, tf32, "f32.tf32.tf32.f32", u32, f32, 4, 2, 4)
MMA_KERNEL(m16n8k32, i8, "s32.s8.s8.s32", u32, u32, 4, 2, 4)
MMA_KERNEL(m8n8k4, f64, "f64.f64.f64.f64", f64, f64, 1, 1, 2)
#endif
#if __CUDA_ARCH__ == 890
MMA_KERNEL(m16n8k32, fp8, "f32.e4m3.e4m3.f32", u32, f32, 4, 2, 4)
#endif

// ---- wgmma ----

#if __CUDA_ARCH__ == 900

#define SUMS_4(sum, i) "+" sum(d[i]), "+" sum(d[i + 1]), "+" sum(d[i + 2]), "+" sum(d[i + 3])
#define SUMS_16(sum, i) SUMS_4(sum, i), SUMS_4(sum, i + 4), SUMS_4(sum, i + 8), SUMS_4(sum, i + 12)
#define SUMS_64(sum, i) \
  SUMS_16(sum, i), SUMS_16(sum, i + 16), SUMS_16(sum, i + 32), SUMS_16(sum, i + 48)
#define ALL_SUMS(sum) SUMS_64(sum, 0), SUMS_64(sum, 64)
#define TEN(t) \
  "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define SUM_REGISTERS                                                              \
  "{" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) \
      TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127}"

template <class Wgmma>
SK_FN typename Wgmma::Sum stage_and_multiply(const void* a, const void* b, u32 iterations) {
  static __attribute__((shared, aligned(1024))) u32x4 operands[operand_vectors];
  stage_operands(operands, (const u32x4*)a, (const u32x4*)b, SK_LOCAL);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  SK_BARRIER();
  u64 address;
  asm("cvta.to.shared.u64 %0, %1;" : "=l"(address) : "l"(operands));
  // From lane 0, so that the compiler knows that a warp never diverges on it.
  const u32 warpgroup = __nvvm_shfl_sync_idx_i32(~0u, SK_LOCAL / 128, 0, 31);
  Wgmma wgmma;
  return warpgroup_product(wgmma, (u32)address, warpgroup, iterations);
}

// `scales` leaves the operands' signs and orientation as they are, in the types that can change
// them. The fence and the wait name the sums, so that no other use of those moves between them.
#define WGMMA_KERNEL(type, form, scales, SumType)                                                  \
  struct Wgmma_##type {                                                                            \
    using Sum = SumType;                                                                           \
    SK_FN void fence(Sum* d) {                                                                     \
      asm volatile("wgmma.fence.sync.aligned;" : ALL_SUMS(CONSTRAINT_##SumType)::"memory");        \
    }                                                                                              \
    SK_FN void add_product(Sum* d, u64 a, u64 b, u32 keep) {                                       \
      asm volatile(                                                                                \
          "{.reg .pred keep; setp.ne.u32 keep, %130, 0; wgmma.mma_async.sync.aligned." form        \
          " " SUM_REGISTERS ",%128,%129,keep" scales ";}"                                          \
          : ALL_SUMS(CONSTRAINT_##SumType)                                                         \
          : "l"(a), "l"(b), "r"(keep));                                                            \
    }                                                                                              \
    SK_FN void commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }         \
    SK_FN void wait(Sum* d) {                                                                      \
      asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL_SUMS(CONSTRAINT_##SumType)::"memory"); \
    }                                                                                              \
  };                                                                                               \
  MATRIX_KERNEL(wgmma_##type) {                                                                    \
    OWN_SUM(SumType) = stage_and_multiply<Wgmma_##type>(sk_buffer0, sk_buffer1, SK_PARAM(0));      \
  }

WGMMA_KERNEL(f16, "m64n256k16.f32.f16.f16", ",1,1,0,0", f32)
WGMMA_KERNEL(bf16, "m64n256k16.f32.bf16.bf16", ",1,1,0,0", f32)
WGMMA_KERNEL(tf32, "m64n256k8.f32.tf32.tf32", ",1,1", f32)
WGMMA_KERNEL(fp8, "m64n256k32.f32.e4m3.e4m3", ",1,1", f32)
WGMMA_KERNEL(i8, "m64n256k32.s32.s8.s8", "", u32)

#endif

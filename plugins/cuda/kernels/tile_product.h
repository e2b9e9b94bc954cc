/* tile_product, for any matrix instruction. matrix.cu gives the real ones, and the tests give
 * models of them. It follows a prelude and tiles.hpp. */

#include "matrix/tile_sum.h"

namespace sonde::cuda::tiles {

/* One thread's part with mma.sync. In every shape used, lane 4g + t holds words t, t + 4, ... of
 * row g of both operands; where A has 16 rows, its registers take rows g and g + 8 in turn. */
template <class Mma, class Word = typename Mma::Word, class Sum = typename Mma::Sum>
SK_FN Sum warp_product(Mma& mma, const Word* a, const Word* b, u32 lane, u32 iterations, u32 zero) {
  constexpr u32 halves = Mma::rows / 8;
  constexpr u32 row_words = 4 * Mma::b_words;
  constexpr u32 sums = 2 * halves;
  const u32 first = lane / 4 * row_words + lane % 4;
  Word a_words[a_fragments][halves * Mma::b_words];
  Word b_words[b_fragments][Mma::b_words];
  SK_UNROLL for (u32 w = 0; w < Mma::b_words; ++w) {
    SK_UNROLL for (u32 i = 0; i < a_fragments * halves; ++i) {
      a_words[i / halves][w * halves + i % halves] = a[first + 8 * i * row_words + 4 * w];
    }
    SK_UNROLL for (u32 j = 0; j < b_fragments; ++j) {
      b_words[j][w] = b[first + 8 * j * row_words + 4 * w];
    }
  }
  return kit::sum_products<sums, warp_steps>(mma, a_words, b_words, iterations, zero);
}

/* wgmma reads both operands from shared memory: A's rows, then B's, aligned to 1024 bytes. */
inline constexpr u32 row_vectors = 8;
inline constexpr u32 a_vectors = warpgroup_m * row_vectors;
inline constexpr u32 operand_vectors = a_vectors + warpgroup_n * row_vectors;

/* The 128-byte swizzle: a row's 16-byte vectors are permuted by the row's place among eight. */
SK_FN void stage_operands(u32x4* shared, const u32x4* a, const u32x4* b, u32 thread) {
  SK_UNROLL for (u32 pass = 0; pass < operand_vectors / block_threads; ++pass) {
    const u32 i = pass * block_threads + thread;
    shared[i ^ (i / row_vectors % 8)] = i < a_vectors ? a[i] : b[i - a_vectors];
  }
}

/* In units of 16 bytes: the address, a leading offset that this swizzle ignores, and the distance
 * between groups of eight rows. The top bits choose the swizzle. */
SK_FN u64 describe_operand(u32 shared_address) {
  return (shared_address & 0x3FFFFu) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62;
}

/* One thread's part with wgmma. The second warpgroup starts with half a batch, so that one always
 * keeps the tensor cores busy while the other empties its accumulators. */
template <class Wgmma, class Sum = typename Wgmma::Sum>
SK_FN Sum warpgroup_product(Wgmma& wgmma, u32 shared_address, u32 warpgroup, u32 iterations) {
  const u64 a = describe_operand(shared_address);
  const u64 b = describe_operand(shared_address + 16 * a_vectors);
  Sum tile[warpgroup_m * warpgroup_n / 128] = {};
  typename kit::Wider<Sum>::Type total = 0;
  u64 left = SK_CAST(u64, iterations) * warpgroup_steps;
  for (u32 batch = warpgroup_steps >> warpgroup; left > 0;) {
    u32 step = 0;
    do {
      wgmma.fence(tile);
      SK_UNROLL for (u32 part = 0; part < 4; ++part) {
        wgmma.add_product(tile, a + 2 * part, b + 2 * part, /*keep=*/step + part > 0);
      }
      wgmma.commit();
    } while (++step < batch);
    wgmma.wait(tile);
    total += kit::sum_of(tile);
    left -= batch;
    batch = left < warpgroup_steps ? SK_CAST(u32, left) : warpgroup_steps;
  }
  return SK_CAST(Sum, total);
}

}  // namespace sonde::cuda::tiles

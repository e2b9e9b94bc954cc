// Runs the matrix kernels' own code over models of the instructions, written from the PTX ISA's
// layouts. It tests their indexing, counts and precision; only a card can test the instructions.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sonde/kit/host.hpp>

#include "fakes/common/matrices.hpp"
#include "kernels/tiles.hpp"

// clang-format off
#include "prelude/host.h"
#include "kernels/tile_product.h"
#include "fakes/common/tile_trial.hpp"
// clang-format on

namespace sonde::test {
namespace {

namespace tiles = cuda::tiles;

// Tensor cores align every term to the largest and drop what falls off. Rounding down is the
// worst way to do that, since its errors never cancel.
template <class Sum>
Sum add_products(DataType type, Sum sum, const double* a, const double* b, u32 k) {
  double exact = 0;
  double largest = std::abs(static_cast<double>(sum));
  for (u32 i = 0; i < k; ++i) {
    exact += a[i] * b[i];
    largest = std::max(largest, std::abs(a[i] * b[i]));
  }
  if constexpr (std::is_same_v<Sum, u32>) return sum + static_cast<u32>(static_cast<i32>(exact));
  if (type == DataType::f64 || largest == 0) return sum + exact;
  const double scale = std::ldexp(1, (type == DataType::fp8 ? 13 : 23) - std::ilogb(largest));
  double total = std::floor(sum * scale);
  for (u32 i = 0; i < k; ++i) total += std::floor(a[i] * b[i] * scale);
  return total / scale;
}

// A lane's operands never change, so a first pass over the lanes collects those of each call.
template <class WordType, class SumType, u32 Rows, u32 BWords>
struct MmaModel {
  using Word = WordType;
  using Sum = SumType;
  static constexpr u32 rows = Rows;
  static constexpr u32 b_words = BWords;

  struct Operands {
    double a[16][32];
    double b[8][32];
  };

  DataType type;
  u32 per_word = sizeof(Word) / bytes_of(type);
  u32 k = 4 * BWords * per_word;
  std::vector<Operands> calls = {};
  u32 lane = 0;
  u32 call = 0;

  void add_product(Sum* d, const Word* a, const Word* b) {
    if (call == calls.size()) calls.emplace_back();
    Operands& operands = calls[call++];
    const u32 group = lane / 4;
    const u32 place = lane % 4;
    for (u32 i = 0; i < Rows * k / 32; ++i) {
      const bool lower = Rows == 16 && i / per_word % 2 == 1;
      const u32 column = place * per_word + i % per_word + (i >= 2 * per_word ? k / 2 : 0);
      operands.a[group + (lower ? 8 : 0)][column] = fake::element(a, type, i);
    }
    for (u32 i = 0; i < 8 * k / 32; ++i) {
      const u32 row = place * per_word + i % per_word + (i >= per_word ? k / 2 : 0);
      operands.b[group][row] = fake::element(b, type, i);
    }
    for (u32 i = 0; i < Rows * 8 / 32; ++i) {
      d[i] = add_products(type, d[i], operands.a[group + (i >= 2 ? 8 : 0)],
                          operands.b[2 * place + i % 2], k);
    }
  }
};

template <class SumType>
struct WgmmaModel {
  using Sum = SumType;

  DataType type;
  const void* shared;
  u32 k = 32 / bytes_of(type);
  u32 thread = 0;
  std::map<u64, std::vector<double>> decoded = {};
  std::vector<Sum> running = std::vector<Sum>(128);

  const double* row_of(u64 descriptor, u32 rows, u32 row) {
    std::vector<double>& matrix = decoded[descriptor];
    for (u32 i = matrix.size(); i < rows * k; ++i) {
      EXPECT_EQ(descriptor >> 62, 1) << "the 128-byte swizzle";
      const u64 address = (descriptor & 0x3FFF) * 16 +
                          i / k / 8 * (descriptor >> 32 & 0x3FFF) * 16 + i / k % 8 * 128 +
                          bytes_of(type, i % k);
      const u64 swizzled = address ^ (address >> 7 & 7) << 4;
      matrix.push_back(fake::element(shared, type, swizzled / bytes_of(type)));
    }
    return &matrix[row * k];
  }

  void fence(Sum* /*d*/) {}
  void add_product(Sum* /*d*/, u64 a, u64 b, u32 keep) {
    for (u32 i = 0; i < 128; ++i) {
      const u32 row = thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8;
      const u32 column = i / 4 * 8 + thread % 4 * 2 + i % 2;
      running[i] = add_products(type, keep != 0 ? running[i] : 0, row_of(a, 64, row),
                                row_of(b, 256, column), k);
    }
  }
  void commit() {}
  // Only now may the registers be read.
  void wait(Sum* d) { std::ranges::copy(running, d); }
};

TileTrial trial_of(DataType type, const tiles::Tile& tile, u64 groups, u32 seed) {
  return {type, {groups, tile.threads, tile.m, tile.n, tile.k, tile.steps}, seed};
}

template <class Word, class Sum, u32 Rows, u32 BWords>
void check_warp(DataType type, u32 iterations = 3, u32 seed = 1) {
  MmaModel<Word, Sum, Rows, BWords> mma{type};
  const TileTrial trial = trial_of(type, tiles::of_warp(Rows, mma.k), 1, seed);
  std::vector<Sum> sums(32);
  for (u32 turn = 0; turn < 64; ++turn) {
    mma.lane = turn % 32;
    mma.call = 0;
    sums[mma.lane] = tiles::warp_product(mma, reinterpret_cast<const Word*>(trial.inputs[0].data()),
                                         reinterpret_cast<const Word*>(trial.inputs[1].data()),
                                         mma.lane, iterations, 0);
  }
  trial.check(sums, iterations);
}

template <class Sum>
void check_warpgroups(DataType type, u32 iterations, u32 seed = 1) {
  constexpr u32 address = 1024;
  const TileTrial trial = trial_of(type, tiles::of_warpgroup(128 / bytes_of(type)), 2, seed);
  std::vector<u32x4> shared(address / 16 + tiles::operand_vectors);
  for (u32 thread = 0; thread < tiles::block_threads; ++thread) {
    tiles::stage_operands(&shared[address / 16], trial.inputs[0].data(), trial.inputs[1].data(),
                          thread);
  }
  WgmmaModel<Sum> wgmma{type, shared.data()};
  std::vector<Sum> sums;
  for (u32 thread = 0; thread < tiles::block_threads; ++thread) {
    wgmma.thread = thread % 128;
    sums.push_back(tiles::warpgroup_product(wgmma, address, thread / 128, iterations));
  }
  trial.check(sums, iterations);
}

TEST(MatrixModel, EveryMmaShapeGivesTheTilesSum) {
  check_warp<u32, f32, 16, 1>(DataType::f16);
  check_warp<u32, f32, 16, 2>(DataType::f16);
  check_warp<u32, f32, 16, 2>(DataType::bf16);
  check_warp<u32, f32, 16, 2>(DataType::tf32);
  check_warp<u32, u32, 8, 1>(DataType::i8);
  check_warp<u32, u32, 16, 2>(DataType::i8);
  check_warp<f64, f64, 8, 1>(DataType::f64);
  check_warp<f64, f64, 16, 2>(DataType::f64);
}

TEST(MatrixModel, WgmmaGivesTheTilesSumInEveryWidth) {
  check_warpgroups<f32>(DataType::tf32, 1);
  check_warpgroups<f32>(DataType::f16, 1);
  check_warpgroups<u32>(DataType::i8, 1);
}

TEST(MatrixModel, NarrowFp8AccumulatorsAreEmptiedInTime) {
  for (u32 seed = 1; seed <= 8; ++seed) check_warp<u32, f32, 16, 2>(DataType::fp8, 8, seed);
  check_warpgroups<f32>(DataType::fp8, 5);
}

}  // namespace
}  // namespace sonde::test

// Runs the matrix kernels' own code over models of the instructions, written from the PTX ISA's
// layouts. It tests their indexing, counts and precision; only a card can test the instructions.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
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

// A register holds one sum, or two in f16. Those are rounded to nearest after each instruction.
template <class Sum>
constexpr u32 sums_in = std::is_same_v<Sum, f16x2> ? 2 : 1;

template <class Sum>
void add_to_sum(DataType type, Sum* sums, u32 i, const double* a, const double* b, u32 k) {
  if constexpr (sums_in<Sum> == 2) {
    sums[i / 2][i % 2] = static_cast<f16>(add_products<f32>(type, sums[i / 2][i % 2], a, b, k));
  } else {
    sums[i] = add_products(type, sums[i], a, b, k);
  }
}

// A warp's A, with its zeros if it is sparse. A lane's registers never change, so a first pass over
// the lanes collects it.
struct WarpOperand {
  double values[16][64] = {};

  void collect(DataType type, const void* registers, u32 lane, u32 rows, u32 k, bool is_sparse) {
    const u32 per_word = std::max<u32>(4 / bytes_of(type), 1);
    const u32 kept = is_sparse ? k / 2 : k;
    for (u32 i = 0; i < rows * kept / 32; ++i) {
      const bool lower = rows == 16 && i / per_word % 2 == 1;
      u32 column = lane % 4 * per_word + i % per_word + (i >= 2 * per_word ? kept / 2 : 0);
      // Two bits of metadata place each kept value among its four columns.
      if (is_sparse) column = column / 2 * 4 + (tiles::even_columns >> column % 16 * 2 & 3);
      values[lane / 4 + (lower ? 8 : 0)][column] = fake::element(registers, type, i);
    }
  }
};

template <class WordType, class SumType, u32 Rows, u32 BRegisters, bool IsSparse>
struct MmaModel {
  using Word = WordType;
  using Sum = SumType;
  static constexpr u32 rows = Rows;
  static constexpr u32 a_registers = Rows / 8 * BRegisters / (IsSparse ? 2 : 1);
  static constexpr u32 b_registers = BRegisters;
  static constexpr u32 sum_registers = Rows / 4 / sums_in<Sum>;

  struct Operands {
    WarpOperand a;
    double b[8][64];
  };

  DataType type;
  u32 per_word = sizeof(Word) / bytes_of(type);
  u32 k = 4 * BRegisters * per_word;
  std::vector<Operands> calls = {};
  u32 lane = 0;
  u32 call = 0;

  void add_product(Sum* d, const Word* a, const Word* b) {
    if (call == calls.size()) calls.emplace_back();
    Operands& operands = calls[call++];
    const u32 group = lane / 4;
    const u32 place = lane % 4;
    operands.a.collect(type, a, lane, Rows, k, IsSparse);
    for (u32 i = 0; i < 8 * k / 32; ++i) {
      const u32 row = place * per_word + i % per_word + i / per_word * (k / BRegisters);
      operands.b[group][row] = fake::element(b, type, i);
    }
    for (u32 i = 0; i < Rows * 8 / 32; ++i) {
      add_to_sum(type, d, i, operands.a.values[group + (i >= 2 ? 8 : 0)],
                 operands.b[2 * place + i % 2], k);
    }
  }
};

template <class SumType, bool IsSparse>
struct WgmmaModel {
  using Sum = SumType;
  static constexpr bool is_sparse = IsSparse;
  static constexpr u32 sum_registers = 128 / sums_in<Sum>;

  DataType type;
  const void* shared;
  u32 k = (IsSparse ? 64 : 32) / bytes_of(type);
  u32 thread = 0;
  bool only_collects = false;
  std::map<u64, std::vector<double>> decoded = {};
  std::map<u64, std::array<WarpOperand, 4>> in_registers = {};  // By the B that they go with.
  Sum running[sum_registers] = {};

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

  void multiply(const auto& row_of_a, u64 b, u32 keep) {
    if (keep == 0) std::ranges::fill(running, Sum{});
    for (u32 i = 0; i < 128; ++i) {
      const u32 row = thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8;
      const u32 column = i / 4 * 8 + thread % 4 * 2 + i % 2;
      add_to_sum(type, running, i, row_of_a(row), row_of(b, 256, column), k);
    }
  }

  void fence(Sum* /*d*/) {}
  void add_product(Sum* /*d*/, u64 a, u64 b, u32 keep) {
    multiply([&](u32 row) { return row_of(a, 64, row); }, b, keep);
  }
  void add_product(Sum* /*d*/, const u32* a, u64 b, u32 keep) {
    WarpOperand& own = in_registers[b][thread / 32];
    own.collect(type, a, thread % 32, 16, k, IsSparse);
    if (!only_collects) multiply([&](u32 row) { return own.values[row % 16]; }, b, keep);
  }
  void commit() {}
  // Only now may the registers be read.
  void wait(Sum* d) { std::copy_n(running, sum_registers, d); }
};

constexpr bool sparse = true;

TileTrial trial_of(DataType type, bool is_sparse, const tiles::Tile& tile, u64 groups, u32 seed) {
  return {type,
          {groups, tile.threads, tile.m, tile.n, tile.k, tile.steps},
          seed,
          is_sparse ? "sparse_product" : "tile_product"};
}

template <class Word, class Sum, u32 Rows, u32 BRegisters, bool IsSparse = false>
void check_warp(DataType type, u32 iterations = 3, u32 seed = 1) {
  MmaModel<Word, Sum, Rows, BRegisters, IsSparse> mma{type};
  const TileTrial trial = trial_of(type, IsSparse, tiles::of_warp(Rows, mma.k), 1, seed);
  std::vector<tiles::Output<decltype(mma)>> sums(32);
  for (u32 turn = 0; turn < 64; ++turn) {
    mma.lane = turn % 32;
    mma.call = 0;
    sums[mma.lane] = tiles::warp_product(mma, reinterpret_cast<const Word*>(trial.inputs[0].data()),
                                         reinterpret_cast<const Word*>(trial.inputs[1].data()),
                                         mma.lane, iterations, 0);
  }
  trial.check(sums, iterations);
}

template <class Sum, bool IsSparse = false>
void check_warpgroups(DataType type, u32 iterations, u32 seed = 1) {
  using Model = WgmmaModel<Sum, IsSparse>;
  constexpr u32 address = 1024;
  const TileTrial trial =
      trial_of(type, IsSparse, tiles::of_warpgroup(128 / bytes_of(type)), 2, seed);
  std::vector<u32x4> shared(address / 16 + tiles::operand_vectors);
  for (u32 thread = 0; thread < tiles::block_threads; ++thread) {
    tiles::stage_operands<Model>(&shared[address / 16], trial.inputs[0].data(),
                                 trial.inputs[1].data(), thread);
  }
  Model wgmma{type, shared.data()};
  std::vector<tiles::Output<Model>> sums(tiles::block_threads);
  for (u32 turn = IsSparse ? 0 : tiles::block_threads; turn < 2 * tiles::block_threads; ++turn) {
    const u32 thread = turn % tiles::block_threads;
    wgmma.thread = thread % 128;
    wgmma.only_collects = turn < tiles::block_threads;
    sums[thread] =
        tiles::warpgroup_product(wgmma, reinterpret_cast<const u32*>(trial.inputs[0].data()),
                                 address, thread / 32, thread % 32, iterations);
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

TEST(MatrixModel, SparseInstructionsMultiplyTheEvenColumns) {
  check_warp<u32, f32, 16, 4, sparse>(DataType::f16);
  check_warp<u32, f32, 16, 4, sparse>(DataType::bf16);
  check_warp<u32, f32, 16, 4, sparse>(DataType::fp8);
  check_warp<u32, u32, 16, 4, sparse>(DataType::i8);
  check_warpgroups<f32, sparse>(DataType::f16, 1);
  check_warpgroups<f32, sparse>(DataType::fp8, 1);
  check_warpgroups<u32, sparse>(DataType::i8, 1);
}

TEST(MatrixModel, SumsInF16AreEmptiedInTime) {
  for (u32 seed = 1; seed <= 8; ++seed) {
    check_warp<u32, f16x2, 16, 1>(DataType::f16, 2, seed);
    check_warp<u32, f16x2, 16, 2>(DataType::f16, 2, seed);
  }
  check_warpgroups<f16x2>(DataType::f16, 2);
}

TEST(MatrixModel, NarrowFp8AccumulatorsAreEmptiedInTime) {
  for (u32 seed = 1; seed <= 8; ++seed) check_warp<u32, f32, 16, 2>(DataType::fp8, 8, seed);
  check_warpgroups<f32>(DataType::fp8, 5);
}

}  // namespace
}  // namespace sonde::test

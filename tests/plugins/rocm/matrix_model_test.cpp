// Runs the matrix kernels' own code over a model of the instructions, written from the layouts in
// AMD's ISA guides and matrix instruction calculator. It tests their indexing, counts and
// precision; only a card can test the instructions.
#include <cmath>
#include <sonde/kit/host.hpp>

#include "architecture.hpp"
#include "fakes/common/matrices.hpp"
#include "kernels/wave_tiles.hpp"

// clang-format off
#include "prelude/host.h"
#include "kernels/wave_product.h"
#include "fakes/common/tile_trial.hpp"
// clang-format on

namespace sonde::test {
namespace {

namespace tiles = rocm::tiles;

// FNUZ: a bias of 8, and NaN in place of negative zero.
double fnuz_value(std::uint8_t bits) {
  if (bits == 0x80) return NAN;
  const int exponent = bits >> 3 & 15;
  const double size =
      exponent == 0 ? std::ldexp(bits & 7, -10) : std::ldexp(8 + (bits & 7), exponent - 11);
  return bits >= 0x80 ? -size : size;
}

// A lane's operands never change, so a first pass over the lanes collects those of each product.
// An operand of B has `Bytes`; one of a sparse A has half as many.
template <u32 Bytes, class SumType, u32 Lanes, u32 Parts, u32 Scale = 1, bool IsSparse = false>
struct Model {
  using A = std::array<std::uint8_t, IsSparse ? Bytes / 2 : Bytes>;
  using B = std::array<std::uint8_t, Bytes>;
  using Sum = SumType;
  static constexpr u32 lanes = Lanes, parts = Parts, scale = Scale;
  static constexpr bool is_sparse = IsSparse;
  static constexpr u32 products = tiles::a_fragments * tiles::b_fragments;

  DataType type;
  u32 per_lane = Bytes / bytes_of(type);
  // The columns that are together in a lane. RDNA 4 deals 16-bit ones out in two rounds.
  u32 run = Parts == 2 && bytes_of(type) == 2 ? per_lane / 2 : per_lane;
  std::array<std::pair<std::array<A, Lanes>, std::array<B, Lanes>>, products> registers = {};
  std::array<std::array<double, 256 / Lanes>, products> results = {};
  u32 lane = 0;
  u32 call = 0;

  // Lane 16p + r has part p of row r. RDNA 3 has each row twice, and either half uses its own.
  u32 holder(u32 row, u32 k) const { return row + 16 * (Parts == 1 ? lane / 16 : k / run % Parts); }
  u32 place(u32 k) const { return k / (run * Parts) * run + k % run; }
  double value(const std::uint8_t* operand, u32 index) const {
    return Scale == 4 ? fnuz_value(operand[index]) : fake::element(operand, type, index);
  }

  double in_a(const std::array<A, Lanes>& wave, u32 row, u32 k) const {
    const std::uint8_t* held = wave[holder(row, k)].data();
    if (!IsSparse) return value(held, place(k));
    const u32 first = place(k) / 4 * 2;  // Of the two values for these four columns.
    for (const u32 kept : {first, first + 1}) {
      if ((tiles::even_columns >> 2 * kept & 3) == k % 4) return value(held, kept);
    }
    return 0;
  }

  void add_product(Sum* d, const A& a, const B& b) {
    auto& [all_a, all_b] = registers[call % products];
    auto& result = results[call % products];
    const bool is_first = call++ < products;
    all_a[lane] = a;
    all_b[lane] = b;
    for (u32 i = 0; i < result.size(); ++i) {
      const u32 row = Parts == 1 ? 2 * i + lane / 16 : lane / 16 * result.size() + i;
      if (is_first) result[i] = 0;
      for (u32 k = 0; is_first && k < per_lane * Parts; ++k)
        result[i] += in_a(all_a, row, k) * value(all_b[holder(lane % 16, k)].data(), place(k));
      d[i] += static_cast<std::conditional_t<std::is_same_v<Sum, u32>, i32, Sum>>(result[i]);
    }
  }
};

// The plugin's table gives the shape, which must be the model's.
template <class Mma>
void check_wave(const char* processor, DataType type) {
  const auto look_up = Mma::is_sparse ? rocm::sparse_instruction : rocm::matrix_instruction;
  const rocm::MatrixInstruction instruction = look_up(processor, type).value();
  for (u32 seed = 1; seed <= 3; ++seed) {
    const TileTrial trial(type,
                          {1, instruction.lanes, 16 * tiles::a_fragments, 16 * tiles::b_fragments,
                           instruction.k, tiles::steps},
                          seed, Mma::is_sparse ? "sparse_product" : "tile_product");
    Mma mma{type};
    ASSERT_EQ(instruction.k, mma.per_lane * Mma::parts) << processor;
    std::vector<typename Mma::Sum> sums(instruction.lanes);
    const auto* a = reinterpret_cast<const typename Mma::A*>(trial.inputs[0].data());
    const auto* b = reinterpret_cast<const typename Mma::B*>(trial.inputs[1].data());
    for (u32 turn = 0; turn < 2 * sums.size(); ++turn) {
      mma.lane = turn % sums.size();
      mma.call = 0;
      sums[mma.lane] = tiles::wave_product(mma, a, b, mma.lane, seed, 0);
    }
    trial.check(sums, seed);
  }
}

TEST(MatrixModel, EveryMfmaShapeGivesTheTilesSum) {
  for (const DataType type : {DataType::bf16, DataType::f32})
    check_wave<Model<4, float, 64, 4>>("gfx908", type);
  check_wave<Model<4, u32, 64, 4>>("gfx90a", DataType::i8);
  check_wave<Model<8, double, 64, 4>>("gfx90a", DataType::f64);
  for (const DataType type : {DataType::f16, DataType::bf16, DataType::tf32})
    check_wave<Model<8, float, 64, 4>>("gfx942", type);
  check_wave<Model<8, u32, 64, 4>>("gfx942", DataType::i8);
  check_wave<Model<8, float, 64, 4, 4>>("gfx942", DataType::fp8);
  check_wave<Model<16, float, 64, 4>>("gfx950", DataType::bf16);
  check_wave<Model<16, u32, 64, 4>>("gfx950", DataType::i8);
  check_wave<Model<32, float, 64, 4>>("gfx950", DataType::fp8);
}

TEST(MatrixModel, EveryWmmaShapeGivesTheTilesSum) {
  check_wave<Model<32, float, 32, 1>>("gfx1100", DataType::bf16);
  check_wave<Model<16, u32, 32, 1>>("gfx1100", DataType::i8);
  check_wave<Model<16, float, 32, 2>>("gfx1201", DataType::bf16);
  check_wave<Model<8, float, 32, 2>>("gfx1201", DataType::fp8);
  check_wave<Model<8, u32, 32, 2>>("gfx1201", DataType::i8);
}

TEST(MatrixModel, EverySparseShapeGivesTheTilesSum) {
  for (const DataType type : {DataType::f16, DataType::bf16}) {
    check_wave<Model<16, float, 64, 4, 1, true>>("gfx942", type);
    check_wave<Model<32, float, 32, 2, 1, true>>("gfx1201", type);
  }
  check_wave<Model<16, u32, 64, 4, 1, true>>("gfx942", DataType::i8);
  check_wave<Model<16, float, 64, 4, 4, true>>("gfx942", DataType::fp8);
  check_wave<Model<16, u32, 32, 2, 1, true>>("gfx1201", DataType::i8);
  check_wave<Model<16, float, 32, 2, 1, true>>("gfx1201", DataType::fp8);
}

}  // namespace
}  // namespace sonde::test

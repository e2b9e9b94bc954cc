// The plugin's matrix kernel as C++, with DPAS as cl_intel_subgroup_matrix_multiply_accumulate and
// its tf32 addition describe it. This checks the kernel's layout and sums, not the instruction.
#include <array>
#include <cstring>
#include <sonde/data_type.hpp>

#include "driver.hpp"
#include "kernels/tiles.h"

namespace {

using sonde::DataType;
using uint = std::uint32_t;
using short8 [[gnu::vector_size(16)]] = short;
using int8 [[gnu::vector_size(32)]] = int;
using float4 [[gnu::vector_size(16)]] = float;
using float8 [[gnu::vector_size(32)]] = float;
using uint16 = sonde::kit::Parameters;

// The lanes take turns. In a first pass each only contributes its part of every call's A.
struct SubGroup {
  using Matrix = std::array<std::array<double, 32>, 8>;

  DataType type{};
  uint lanes = 0;
  uint thread = 0;
  bool is_contributing = false;
  std::size_t call = 0;
  std::vector<Matrix> a_of_call;
};
SubGroup sub_group;

uint get_global_id(int /*dimension*/) { return sub_group.thread; }

// Earlier elements are in the lower bits.
double element_of(const void* packed, uint index) {
  const std::size_t bytes = sonde::bytes_of(sub_group.type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char*>(packed) + index * bytes, bytes);
  return sonde::decode(sub_group.type, bits);
}

void contribute(SubGroup::Matrix& a, const void* own, uint depth) {
  const uint lane = sub_group.thread % sub_group.lanes;
  if (sub_group.type == DataType::tf32) {
    // The first eight lanes hold the even rows, and the others the odd ones.
    for (uint i = 0; i < 4; ++i) a[2 * i + lane / 8][lane % 8] = element_of(own, i);
    return;
  }
  const uint each = depth / sub_group.lanes;
  for (uint row = 0; row < 8; ++row) {
    for (uint i = 0; i < each; ++i) a[row][lane * each + i] = element_of(own, row * each + i);
  }
}

// A lane holds one column of B, and of the sums.
std::array<double, 8> column_of_product(const void* a_part, const void* b_column) {
  const uint depth = 32 / sonde::bytes_of(sub_group.type);
  if (sub_group.call == sub_group.a_of_call.size()) sub_group.a_of_call.emplace_back();
  SubGroup::Matrix& a = sub_group.a_of_call[sub_group.call++];
  std::array<double, 8> column{};
  if (sub_group.is_contributing) contribute(a, a_part, depth);
  for (uint k = 0; !sub_group.is_contributing && k < depth; ++k) {
    const double b = element_of(b_column, k);
    for (uint row = 0; row < 8; ++row) column[row] += a[row][k] * b;
  }
  return column;
}

template <class Rows, class Column, class Sums>
Sums multiply_add(Rows a, Column b, Sums sums) {
  const std::array<double, 8> column = column_of_product(&a, &b);
  for (uint row = 0; row < 8; ++row)
    sums[row] += static_cast<std::remove_reference_t<decltype(sums[0])>>(column[row]);
  return sums;
}

template <class Piece, class Column, class Sum>
fake::Runner runner_of(void (*entry)(const Piece*, const Column*, Sum*, uint16), DataType type,
                       uint lanes) {
  return [=](const fake::Launch& launch) {
    const uint threads = launch.groups * launch.threads;
    const std::size_t block = 32 * 8 * TILE_ROW_BLOCKS;
    fake::require(launch.sizes.at(0) >= block &&
                      launch.sizes.at(1) >= sizeof(Column) * lanes * TILE_COLUMN_BLOCKS &&
                      launch.sizes.at(2) >= sizeof(Sum) * threads,
                  "the matrix kernel stays within its buffers");
    for (uint first = 0; first < threads; first += lanes) {
      sub_group = {type, lanes, first, false, 0, {}};
      for (uint turn = 0; turn < 2 * lanes; ++turn) {
        sub_group.is_contributing = turn < lanes;
        sub_group.thread = first + turn % lanes;
        sub_group.call = 0;
        entry(static_cast<const Piece*>(launch.buffers[0]),
              static_cast<const Column*>(launch.buffers[1]), static_cast<Sum*>(launch.buffers[2]),
              launch.parameters);
      }
    }
  };
}

#define __kernel
#define __global
#define reqd_work_group_size(x, y, z) unused
#define intel_reqd_sub_group_size(lanes) unused
#define MULTIPLY_ADD dpas
#define DEFINE_DPAS \
  Sums dpas(Rows a, Column b, Sums sums) { return multiply_add(a, b, sums); }

// f16 and bf16 differ only in the built-in's name.
#define LANES 8
namespace float_8 {
#include "kernels/tile_product.cl"
DEFINE_DPAS
}  // namespace float_8
#define I8
namespace integer_8 {
#include "kernels/tile_product.cl"
DEFINE_DPAS
}  // namespace integer_8
#undef LANES
#define LANES 16
namespace integer_16 {
#include "kernels/tile_product.cl"
DEFINE_DPAS
}  // namespace integer_16
#undef I8
namespace float_16 {
#include "kernels/tile_product.cl"
DEFINE_DPAS
}  // namespace float_16
#define TF32
namespace tf32_16 {
#include "kernels/tile_product.cl"
DEFINE_DPAS
}  // namespace tf32_16

}  // namespace

fake::Runner fake::model_of(const std::string& name) {
  const DataType type = *sonde::find_data_type(name.substr(name.find('_') + 1));
  const bool is_wide = name.starts_with("dpas16_");
  if (type == DataType::tf32) return runner_of(tf32_16::sk_entry, type, 16);
  if (type == DataType::i8)
    return is_wide ? runner_of(integer_16::sk_entry, type, 16)
                   : runner_of(integer_8::sk_entry, type, 8);
  return is_wide ? runner_of(float_16::sk_entry, type, 16) : runner_of(float_8::sk_entry, type, 8);
}

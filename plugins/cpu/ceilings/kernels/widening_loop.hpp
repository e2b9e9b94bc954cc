// tile_product on 16-bit factors with 32-bit sums. Each step loads its operands afresh, so where
// they have to be converted, that is timed too.
#pragma once

#include "ceilings/kernels/loops.hpp"

namespace sonde::cpu {
namespace {

// A `Product` makes an operand from a row of `words` words, and adds the product of two to `Sums`.
template <class Product, unsigned Rows, unsigned Columns>
void multiply_widening(const std::uint32_t* a, const std::uint32_t* b, std::byte* sums,
                       std::uint64_t steps) {
  typename Product::Sums tile[Rows * Columns];
  SONDE_UNROLLED for (unsigned at = 0; at < Rows * Columns; ++at) tile[at] =
      typename Product::Sums{};
  do {
    asm volatile("" : "+r"(a), "+r"(b));
    decltype(Product::operand(a)) rows[Rows];
    SONDE_UNROLLED for (unsigned i = 0; i < Rows; ++i) rows[i] =
        Product::operand(a + i * Product::words);
    SONDE_UNROLLED for (unsigned j = 0; j < Columns; ++j) {
      const auto column = Product::operand(b + j * Product::words);
      SONDE_UNROLLED for (unsigned i = 0; i < Rows; ++i) {
        tile[j * Rows + i] = Product::add(tile[j * Rows + i], rows[i], column);
      }
    }
  } while (--steps > 0);
  SONDE_UNROLLED for (unsigned at = 1; at < Rows * Columns; ++at) tile[0] += tile[at];
  store(sums, tile[0]);
}

template <class Product, unsigned Rows, unsigned Columns>
constexpr TileKernel widening_tile(DataType type) {
  return {.type = type,
          .matrix_unit = false,
          .m = Rows,
          .n = Columns,
          .k_words = Product::words,
          .multiply = multiply_widening<Product, Rows, Columns>,
          .b_like_a = true,
          .mixed = type == DataType::f16};
}

}  // namespace
}  // namespace sonde::cpu

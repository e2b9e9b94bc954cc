// tile_product on AMX. `Tiles` supplies the instructions, so that a model can stand in for them.
#pragma once

#include "ceilings/kernels/loops.hpp"

namespace sonde::cpu {
namespace {

// The operand of LDTILECFG.
struct alignas(64) TileConfiguration {
  std::uint8_t palette = 1;
  std::uint8_t start_row = 0;
  std::uint8_t reserved[14] = {};
  std::uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
  std::uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};
static_assert(sizeof(TileConfiguration) == 64);

// Tiles 0 to 3 are the quarters of the sum, 4 and 5 the halves of A, and 6 and 7 those of B.
// Four sums in turn cover the latency of a product.
template <class Tiles, class Sum>
void multiply_tiles(const std::uint32_t* a, const std::uint32_t* b, std::byte* sums,
                    std::uint64_t steps) {
  static constexpr TileConfiguration configuration;
  Tiles::configure(configuration);  // Also zeroes every tile.
  Tiles::template load<4>(a, 64);
  Tiles::template load<5>(a + 16 * 16, 64);
  Tiles::template load<6>(b, 128);
  Tiles::template load<7>(b + 16, 128);
  for (; steps > 0; --steps) {
    Tiles::template multiply<0, 4, 6>();
    Tiles::template multiply<1, 4, 7>();
    Tiles::template multiply<2, 5, 6>();
    Tiles::template multiply<3, 5, 7>();
  }
  alignas(64) Sum rows[64][tile_sums];
  Tiles::template store<0>(rows[0], 64);
  Tiles::template store<1>(rows[16], 64);
  Tiles::template store<2>(rows[32], 64);
  Tiles::template store<3>(rows[48], 64);
  Tiles::release();
  Sum totals[tile_sums] = {};
  for (const auto& row : rows) {
    for (unsigned j = 0; j < tile_sums; ++j) totals[j] += row[j];
  }
  __builtin_memcpy(sums, totals, sizeof totals);
}

template <class Tiles, class Sum>
constexpr TileKernel amx_kernel(DataType type) {
  return {type, true, 32, 32, 16, multiply_tiles<Tiles, Sum>};
}

}  // namespace
}  // namespace sonde::cpu

/* tile_product, for any MFMA or WMMA instruction. matrix.hip gives the real ones, and the tests
 * give models of them. It follows a prelude and wave_tiles.hpp. */

#include "matrix/tile_sum.h"

namespace sonde::rocm::tiles {

/* One lane's part. A row is `parts` operands long, and lane 16p + r holds operand p of row r, of A
 * and of B alike. Where there are more lanes than that, the rest hold copies. */
template <class Mma, class Operand = typename Mma::Operand>
SK_FN typename Mma::Sum wave_product(Mma& mma, const Operand* a, const Operand* b, u32 lane,
                                     u32 iterations, u32 zero) {
  constexpr u32 per_fragment = fragment_rows * Mma::parts;
  const u32 own = lane % fragment_rows * Mma::parts + lane / fragment_rows % Mma::parts;
  Operand a_operands[a_fragments];
  Operand b_operands[b_fragments];
  SK_UNROLL for (u32 i = 0; i < a_fragments; ++i) a_operands[i] = a[i * per_fragment + own];
  SK_UNROLL for (u32 j = 0; j < b_fragments; ++j) b_operands[j] = b[j * per_fragment + own];
  constexpr u32 sums = fragment_rows * fragment_rows / Mma::lanes;
  return Mma::scale * kit::sum_products<sums, steps>(mma, a_operands, b_operands, iterations, zero);
}

}  // namespace sonde::rocm::tiles

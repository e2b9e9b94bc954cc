// The tile_product workload on simdgroup_matrix, for an ELEMENT of float, half or bfloat, summed in
// float. A group is one SIMD-group's work.
#include <metal_stdlib>

#include "tiles.h"

#define EACH(index, count) _Pragma("clang loop unroll(full)") for (int index = 0; index < count; ++index)
#define TILES (TILE_ROWS * TILE_COLUMNS)
#define AREA (TILE_SIDE * TILE_SIDE)

kernel void sonde_tile_product(const device ELEMENT* a_rows [[buffer(0)]],
                               const device ELEMENT* b_rows [[buffer(1)]],
                               device float* sums [[buffer(2)]],
                               constant unsigned& iterations [[buffer(8)]],
                               unsigned workgroup [[threadgroup_position_in_grid]],
                               unsigned simd_group [[simdgroup_index_in_threadgroup]]) {
  metal::simdgroup_matrix<ELEMENT, TILE_SIDE, TILE_SIDE> a[TILE_ROWS];
  metal::simdgroup_matrix<ELEMENT, TILE_SIDE, TILE_SIDE> b[TILE_COLUMNS];
  metal::simdgroup_matrix<float, TILE_SIDE, TILE_SIDE> tile[TILES];
  EACH(i, TILE_ROWS) metal::simdgroup_load(a[i], a_rows + i * AREA, TILE_SIDE);
  EACH(j, TILE_COLUMNS) metal::simdgroup_load(b[j], b_rows + j * AREA, TILE_SIDE, 0, true);
  EACH(t, TILES) tile[t] = metal::make_filled_simdgroup_matrix<float, TILE_SIDE, TILE_SIDE>(0.0f);

  for (unsigned n = iterations; n > 0; --n) {
    EACH(s, TILE_STEPS) {
      EACH(t, TILES) {
        metal::simdgroup_multiply_accumulate(tile[t], a[t / TILE_COLUMNS], b[t % TILE_COLUMNS], tile[t]);
      }
    }
  }

  // These matrices have no addition, so the whole tile is stored.
  device float* own = sums + (workgroup * TILE_GROUPS_IN_WORKGROUP + simd_group) * (TILES * AREA);
  EACH(t, TILES) metal::simdgroup_store(tile[t], own + t * AREA, TILE_SIDE);
}

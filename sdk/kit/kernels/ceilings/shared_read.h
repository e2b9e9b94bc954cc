/* read_sum from shared memory, with 128 columns of 8 rows. Parameters: passes, shift. */

#define ROWS 8u
SK_SHARED_OUTER(u32x4, tile, 128u * ROWS)

SK_KERNEL(SK_IN(0, u32x4, from) SK_OUT(1, u32, sums)) {
  SK_SHARED_INNER(u32x4, tile, 128u * ROWS)
  u32 column = SK_LOCAL;
  SK_UNROLL for (u32 row = 0u; row < ROWS; ++row) tile[row * 128u + column] =
      from[row * 128u + column];
  SK_BARRIER();
  u32x4 total = SK_SPLAT(u32x4, 0u);
  for (u32 n = SK_PARAM(0); n > 0u; --n) {
    SK_UNROLL for (u32 row = 0u; row < ROWS; ++row) total += tile[row * 128u + column];
    column = (column + SK_PARAM(1)) % 128u;
  }
  sums[SK_THREAD] = total[0] + total[1] + total[2] + total[3];
}

/* Parameters: passes, columns, shift, vectors in a run, vectors in a column, and the step between
 * them. */

SK_KERNEL(SK_IN(0, u32_wide, from) SK_OUT(1, u32, sums)) {
  u32 column = SK_THREAD % SK_PARAM(1);
  u32_wide total = SK_SPLAT(u32_wide, 0u);
  for (u32 n = SK_PARAM(0); n > 0u; --n) {
    u32 at = column * SK_PARAM(3);
    SK_UNROLL_4 for (u32 i = 0u; i < SK_PARAM(4); ++i) total += from[at + i * SK_PARAM(5)];
    column += SK_PARAM(2);
    if (column >= SK_PARAM(1)) column -= SK_PARAM(1);
  }
  u32 sum = 0u;
  SK_UNROLL for (u32 l = 0u; l < SK_CAST(u32, SK_WIDE_WORDS); ++l) sum += total[l];
  sums[SK_THREAD] = sum;
}

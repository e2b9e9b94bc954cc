/* Parameters: passes, columns, shift, vectors in a run, vectors in a column, and the step between
 * them. */

#if defined(SK_NEEDS_IMAGE)
#define WORDS 4u
#define words u32x4
#define SOURCE SK_IMAGE(from)
#define fetch(at) sk_texel(from, (at) % SK_IMAGE_WIDTH, (at) / SK_IMAGE_WIDTH)
#else
#define WORDS SK_CAST(u32, SK_WIDE_WORDS)
#define words u32_wide
#define SOURCE SK_IN(0, u32_wide, from)
#define fetch(at) from[at]
#endif

SK_KERNEL(SOURCE SK_OUT(1, u32, sums)) {
  u32 column = SK_THREAD % SK_PARAM(1);
  words total = SK_SPLAT(words, 0u);
  for (u32 n = SK_PARAM(0); n > 0u; --n) {
    u32 at = column * SK_PARAM(3);
    /* Four loads are in flight at once. No compiler would unroll a loop of texture fetches. */
    for (u32 left = SK_PARAM(4) / 4u; left > 0u; --left, at += 4u * SK_PARAM(5)) {
      SK_UNROLL for (u32 k = 0u; k < 4u; ++k) total += fetch(at + k * SK_PARAM(5));
    }
    for (u32 k = 0u; k < SK_PARAM(4) % 4u; ++k) total += fetch(at + k * SK_PARAM(5));
    column += SK_PARAM(2);
    if (column >= SK_PARAM(1)) column -= SK_PARAM(1);
  }
  u32 sum = 0u;
  SK_UNROLL for (u32 l = 0u; l < WORDS; ++l) sum += total[l];
  sums[SK_THREAD] = sum;
}

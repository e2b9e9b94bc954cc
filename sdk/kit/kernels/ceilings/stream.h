/* stream_write, stream_copy and stream_triad. Parameters: pass, vectors, seed. */

#if defined(STREAM_WRITE)
SK_KERNEL(SK_OUT(0, u32_wide, to)) {
  if (SK_THREAD >= SK_PARAM(1)) return;
  u32_wide steps;
  SK_UNROLL for (u32 l = 0u; l < SK_CAST(u32, SK_WIDE_WORDS); ++l) steps[l] = l * 0x9E3779B1u;
  to[SK_THREAD] =
      steps + (SK_THREAD * SK_CAST(u32, SK_WIDE_WORDS) + SK_PARAM(2) + SK_PARAM(0)) * 0x9E3779B1u;
}
#elif defined(STREAM_COPY)
SK_KERNEL(SK_IN(0, u32_wide, from) SK_OUT(1, u32_wide, to)) {
  if (SK_THREAD < SK_PARAM(1)) to[SK_THREAD] = from[SK_THREAD] + SK_PARAM(0);
}
#else
SK_KERNEL(SK_IN(0, f32_wide, a) SK_IN(1, f32_wide, b) SK_OUT(2, f32_wide, to)) {
  if (SK_THREAD < SK_PARAM(1))
    to[SK_THREAD] = a[SK_THREAD] + SK_CAST(f32, SK_PARAM(0)) * b[SK_THREAD];
}
#endif

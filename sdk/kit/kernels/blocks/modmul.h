/* A thread runs one chain of Montgomery products, in registers. Parameters: chains, steps,
 * -1 / p modulo 2^32, then the MODMUL_WORDS words of p. */

/* a * b + c + d, which always fits: the low word, then the high. */
SK_FN u32x2 modmul_step(u32 a, u32 b, u32 c, u32 d) {
  u32x2 halves;
#if defined(SK_NEEDS_I64)
  u64 whole = SK_CAST(u64, a) * SK_CAST(u64, b) + SK_CAST(u64, c) + SK_CAST(u64, d);
  halves[0] = SK_CAST(u32, whole);
  halves[1] = SK_CAST(u32, whole >> 32);
#else
  u32 partial = a * b + c;
  halves[0] = partial + d;
  halves[1] = sk_mulhi(a, b) + SK_CAST(u32, partial < c) + SK_CAST(u32, partial + d < d);
#endif
  return halves;
}

SK_KERNEL(SK_IN(0, u32, xs) SK_IN(1, u32, ys) SK_OUT(2, u32, to)) {
  if (SK_THREAD >= SK_PARAM(0)) return;
  u32 first = SK_THREAD * MODMUL_WORDS;
  u32 last = MODMUL_WORDS - 1u;
  u32 p[MODMUL_WORDS];
  u32 x[MODMUL_WORDS];
  u32 y[MODMUL_WORDS];
  u32 t[MODMUL_WORDS];
  SK_UNROLL for (u32 j = 0u; j < MODMUL_WORDS; ++j) {
    p[j] = SK_PARAM(3u + j);
    x[j] = xs[first + j];
    y[j] = ys[first + j];
  }
  u32 top_mask = MODMUL_WORDS == 8u ? 0x1FFFFFFFu : 0x0FFFFFFFu; /* As Modulus::top_mask. */
  x[last] &= top_mask;
  y[last] &= top_mask;

  /* p has two spare bits, so x stays below 2p with no subtraction, and t needs no extra word. */
  for (u32 turn = 0u; turn < SK_PARAM(1); ++turn) {
    SK_UNROLL for (u32 j = 0u; j < MODMUL_WORDS; ++j) t[j] = 0u;
    SK_UNROLL for (u32 i = 0u; i < MODMUL_WORDS; ++i) {
      u32x2 product = modmul_step(x[0], y[i], t[0], 0u);
      u32 multiple = product[0] * SK_PARAM(2);
      u32x2 reduced = modmul_step(multiple, p[0], product[0], 0u);
      SK_UNROLL for (u32 j = 1u; j < MODMUL_WORDS; ++j) {
        product = modmul_step(x[j], y[i], t[j], product[1]);
        reduced = modmul_step(multiple, p[j], product[0], reduced[1]);
        t[j - 1u] = reduced[0];
      }
      t[last] = product[1] + reduced[1];
    }
    SK_UNROLL for (u32 j = 0u; j < MODMUL_WORDS; ++j) x[j] = t[j];
  }

  u32 borrow = 0u;
  SK_UNROLL for (u32 j = 0u; j < MODMUL_WORDS; ++j) {
    t[j] = x[j] - p[j] - borrow;
    borrow = x[j] == p[j] ? borrow : SK_CAST(u32, x[j] < p[j]);
  }
  SK_UNROLL for (u32 j = 0u; j < MODMUL_WORDS; ++j) to[first + j] = borrow != 0u ? x[j] : t[j];
}

/* A thread runs one chain of Montgomery products, in registers. Parameters: chains, steps,
 * -1 / p modulo 2^32, then the MODMUL_WORDS words of p. */

#if defined(SK_NEEDS_I64)
/* Short limbs leave room in a 64-bit sum for all of a product's carries, so each product of limbs
 * is one widening multiply-add. */
#define MODMUL_LIMB_BITS (MODMUL_WORDS == 8u ? 29u : 28u)
#define MODMUL_LIMBS (MODMUL_WORDS == 8u ? 9u : 14u)
#define MODMUL_LIMB_MASK ((1u << MODMUL_LIMB_BITS) - 1u)
/* A product of limbs divides by this many more bits than the catalogue's, which y makes up for. */
#define MODMUL_EXCESS (MODMUL_LIMBS * MODMUL_LIMB_BITS - 32u * MODMUL_WORDS)
#define MODMUL_LIMB(words, bit) \
  modmul_limb(words[(bit) / 32u], words[sk_min((bit) / 32u + 1u, MODMUL_WORDS - 1u)], bit)

SK_FN u32 modmul_limb(u32 low, u32 high, u32 bit) {
  u32 above = bit / 32u + 1u < MODMUL_WORDS ? high << 1 << (31u - bit % 32u) : 0u;
  return (low >> (bit % 32u) | above) & MODMUL_LIMB_MASK;
}

SK_FN u64 modmul_add_product(u64 sum, u32 a, u32 b) {
  return sum + SK_CAST(u64, a) * SK_CAST(u64, b);
}
#else
/* a * b + c + d, which always fits: the low word, then the high. */
SK_FN u32x2 modmul_step(u32 a, u32 b, u32 c, u32 d) {
  u32 partial = a * b + c;
  u32x2 halves;
  halves[0] = partial + d;
  halves[1] = sk_mulhi(a, b) + SK_CAST(u32, partial < c) + SK_CAST(u32, partial + d < d);
  return halves;
}
#endif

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

  /* p has two spare bits, so x stays below 2p with no subtraction, and sums need no extra word. */
#if defined(SK_NEEDS_I64)
  u32 p_limbs[MODMUL_LIMBS];
  u32 x_limbs[MODMUL_LIMBS];
  u32 y_limbs[MODMUL_LIMBS];
  SK_UNROLL for (u32 j = 0u; j < MODMUL_LIMBS; ++j) {
    u32 bit = j * MODMUL_LIMB_BITS;
    p_limbs[j] = MODMUL_LIMB(p, bit);
    x_limbs[j] = MODMUL_LIMB(x, bit);
    y_limbs[j] = MODMUL_LIMB(y, j == 0u ? 0u : bit - MODMUL_EXCESS);
  }
  y_limbs[0] = (y_limbs[0] << MODMUL_EXCESS) & MODMUL_LIMB_MASK;
  for (u32 turn = 0u; turn < SK_PARAM(1); ++turn) {
    u64 sums[2u * MODMUL_LIMBS];
    SK_UNROLL for (u32 j = 0u; j < 2u * MODMUL_LIMBS; ++j) sums[j] = SK_CAST(u64, 0u);
    SK_UNROLL for (u32 i = 0u; i < MODMUL_LIMBS; ++i) {
      SK_UNROLL for (u32 j = 0u; j < MODMUL_LIMBS; ++j) sums[i + j] =
          modmul_add_product(sums[i + j], x_limbs[i], y_limbs[j]);
      u32 multiple = (SK_CAST(u32, sums[i]) * SK_PARAM(2)) & MODMUL_LIMB_MASK;
      SK_UNROLL for (u32 j = 0u; j < MODMUL_LIMBS; ++j) sums[i + j] =
          modmul_add_product(sums[i + j], multiple, p_limbs[j]);
      sums[i + 1u] += sums[i] >> MODMUL_LIMB_BITS;
    }
    u64 carry = SK_CAST(u64, 0u);
    SK_UNROLL for (u32 j = 0u; j < MODMUL_LIMBS; ++j) {
      carry += sums[MODMUL_LIMBS + j];
      x_limbs[j] = SK_CAST(u32, carry) & MODMUL_LIMB_MASK;
      carry = carry >> MODMUL_LIMB_BITS;
    }
  }
  SK_UNROLL for (u32 j = 0u; j < MODMUL_WORDS; ++j) {
    u32 limb = 32u * j / MODMUL_LIMB_BITS;
    u32 skipped = 32u * j % MODMUL_LIMB_BITS; /* At most 24: two limbs hold any word. */
    x[j] = x_limbs[limb] >> skipped | x_limbs[limb + 1u] << (MODMUL_LIMB_BITS - skipped);
  }
#else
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
#endif

  u32 borrow = 0u;
  SK_UNROLL for (u32 j = 0u; j < MODMUL_WORDS; ++j) {
    t[j] = x[j] - p[j] - borrow;
    borrow = x[j] == p[j] ? borrow : SK_CAST(u32, x[j] < p[j]);
  }
  SK_UNROLL for (u32 j = 0u; j < MODMUL_WORDS; ++j) to[first + j] = borrow != 0u ? x[j] : t[j];
}

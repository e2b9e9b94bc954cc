/* The field of 2^31 - 2^27 + 1, as element functions on Field: a Word below the modulus. */

#define BABYBEAR 0x78000001u

SK_FN Field field_add(Field a, Field b) { return sk_min(a + b, a + b - BABYBEAR); }
SK_FN Field field_subtract(Field a, Field b) { return sk_min(a - b, a - b + BABYBEAR); }

/* Montgomery's product: a * b / 2^32. */
SK_FN Field field_multiply(Field a, Field b) {
  return field_subtract(sk_mulhi(a, b), montgomery_excess(a, b, 0x88000001u, BABYBEAR));
}

/* a / 2^n, for n up to 27, from 15 * 2^27 = -1. */
SK_FN Field field_halve(Field a, u32 n) {
  Field low = (a & ((1u << n) - 1u)) << (27u - n);
  return field_subtract(a >> n, (low << 4) - low);
}

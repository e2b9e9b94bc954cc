/* The field of 2^64 - 2^32 + 1, as element functions on Field: 64 bits, below the modulus. */

#define GOLDILOCKS_LOW SK_CAST(u64, 0xFFFFFFFFu)
#define GOLDILOCKS (~GOLDILOCKS_LOW + SK_CAST(u64, 1u))

SK_FN Field field_subtract(Field a, Field b) { return a < b ? a - b + GOLDILOCKS : a - b; }
SK_FN Field field_add(Field a, Field b) { return field_subtract(a, GOLDILOCKS - b); }

/* Montgomery's product: a * b / 2^64. The modulus's inverse is 2^32 + 1, so reducing only shifts.
 */
SK_FN Field field_multiply(Field a, Field b) {
  Field bottom = multiply_halves(a, b);
  Field cross = multiply_halves(a, b >> 32) + (bottom >> 32);
  Field middle = multiply_halves(a >> 32, b) + (cross & GOLDILOCKS_LOW);
  Field high = multiply_halves(a >> 32, b >> 32) + (cross >> 32) + (middle >> 32);
  Field low = (middle << 32) | (bottom & GOLDILOCKS_LOW);

  Field multiple = low + (low << 32);
  Field excess = multiple - (multiple >> 32);
  return field_subtract(high, multiple < low ? excess - SK_CAST(u64, 1u) : excess);
}

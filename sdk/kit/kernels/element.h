/* Element functions are written on these types and primitives. Here each holds one value. The cpu
 * plugin defines them as vectors instead, and so runs one element in each lane. */

#define Word u32
#define Real f32
#define WordPair u32x2

#if defined(__OPENCL_C_VERSION__)
#define SK_STRUCT(name)     \
  typedef struct name name; \
  struct name
#else
#define SK_STRUCT(name) struct name
#endif

SK_FN Real to_real(Word x) { return SK_CAST(f32, x); }
SK_FN Word to_word(Real x) { return SK_CAST(u32, x); }

/* The high word of the multiple of `modulus` whose low word is that of a * b. */
SK_FN Word montgomery_excess(Word a, Word b, u32 inverse, u32 modulus) {
  return sk_mulhi(a * b * inverse, modulus);
}

SK_FN WordPair pair_of(Word low, Word high) {
  WordPair pair = SK_SPLAT(u32x2, low);
  pair[1] = high;
  return pair;
}
SK_FN Word pair_low(WordPair pair) { return pair[0]; }
SK_FN Word pair_high(WordPair pair) { return pair[1]; }
/* To the left, as 64 bits. */
SK_FN WordPair pair_rotate(WordPair pair, u32 by) {
  u32 low = by < 32u ? pair[0] : pair[1];
  u32 high = by < 32u ? pair[1] : pair[0];
  u32 n = by % 32u;
  if (n == 0u) return pair_of(low, high);
  return pair_of((low << n) | (high >> (32u - n)), (high << n) | (low >> (32u - n)));
}

/* Four words of an array, for one wide store. */
#define four_words(array, first) \
  vector_of(array[first], array[(first) + 1u], array[(first) + 2u], array[(first) + 3u])
SK_FN u32x4 vector_of(u32 a, u32 b, u32 c, u32 d) {
  u32x4 words = SK_SPLAT(u32x4, a);
  words[1] = b, words[2] = c, words[3] = d;
  return words;
}

#if defined(SK_NEEDS_I64)
/* The whole product of the low halves. */
SK_FN u64 multiply_halves(u64 a, u64 b) {
  return SK_CAST(u64, SK_CAST(u32, a)) * SK_CAST(u64, SK_CAST(u32, b));
}
#endif

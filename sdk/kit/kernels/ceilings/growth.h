/* divide_chain and sqrt_chain. Parameters: iterations, seed. */

#define CHAINS 8u
#define STEPS 2u
#define LANES SK_LANES

#if defined(SK_TYPE_F64)
#define element f64
#else
#define element f32
#endif
#include "ceilings/lanes.h"

#if defined(DIVIDE)
#define GROWTH(x, c) (c / x)
#else
#define GROWTH(x, c) (c * sk_sqrt(x))
#endif

SK_FN element positive_value(u32 seed, u32 number, u32 index) {
  return SK_CAST(element, 1.0f + 0.5f * sk_unit_value(sk_input_word(seed, number, index), 23u));
}

SK_KERNEL(SK_OUT(0, element, sums)) {
  u32 first = SK_THREAD * SK_CAST(u32, LANES);
  lanes x[CHAINS];
  lanes c;
  SK_UNROLL for (u32 l = 0u; l < SK_CAST(u32, LANES); ++l) {
    LANE(c, l) = positive_value(SK_PARAM(1), 1u, first + l);
    SK_UNROLL for (u32 j = 0u; j < CHAINS; ++j) LANE(x[j], l) =
        positive_value(SK_PARAM(1), 0u, (first + l) * CHAINS + j);
  }
  for (u32 n = SK_PARAM(0); n > 0u; --n) {
    SK_UNROLL for (u32 j = 0u; j < STEPS * CHAINS; ++j) x[j % CHAINS] += GROWTH(x[j % CHAINS], c);
  }
  SK_UNROLL for (u32 j = 1u; j < CHAINS; ++j) x[0] += x[j];
  SK_UNROLL for (u32 l = 0u; l < SK_CAST(u32, LANES); ++l) sums[first + l] = LANE(x[0], l);
}

/* add, sub, mul, div, relu, gelu and sigmoid, which are operations 0 to 6. The last three do not
 * read `b`. Parameters: packs, operation. */

#include "ml/types.h"
/* These build on types.h. */
#include "ml/functions.h"

#define HELD 2u /* Packs for each thread. */
#define EACH(expression) \
  SK_UNROLL for (u32 e = 0u; e < PACK; ++e) { values[e] = expression; }

SK_FN pack applied(u32 operation, pack x, pack y) {
  real values[PACK];
  if (operation <= 1u) {
    EACH(sk_fma(element(y, e), operation == 0u ? REAL(1) : REAL(-1), element(x, e)))
  } else if (operation == 2u) {
    EACH(element(x, e) * element(y, e))
  } else if (operation == 3u) {
    EACH(element(x, e) / element(y, e))
  } else if (operation == 4u) {
    EACH(relu(element(x, e)))
  } else if (operation == 5u) {
    EACH(gelu(element(x, e)))
  } else {
    EACH(sigmoid(element(x, e)))
  }
  pack result;
  SET_PACK(result, values)
  return result;
}

SK_KERNEL(SK_IN(0, pack, a) SK_IN(1, pack, b) SK_OUT(2, pack, to)) {
  u32 packs = SK_PARAM(0);
  u32 operation = SK_PARAM(1);
  u32 first = SK_GROUP * (HELD * 128u) + SK_LOCAL;
  pack x[HELD];
  pack y[HELD];
  SK_UNROLL for (u32 h = 0u; h < HELD; ++h) {
    u32 at = sk_min(first + h * 128u, packs - 1u);
    x[h] = a[at];
    y[h] = SK_SPLAT(pack, SK_CAST(stored, 0));
    if (operation <= 3u) y[h] = b[at];
  }
  SK_UNROLL for (u32 h = 0u; h < HELD; ++h) {
    if (first + h * 128u < packs) to[first + h * 128u] = applied(operation, x[h], y[h]);
  }
}

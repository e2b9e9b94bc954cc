/* Parameters: packs, channels, elements in a channel's plane. */

#include "ml/types.h"
/* These build on types.h. */
#include "ml/functions.h"

#define HELD 2u /* Packs for each thread. */

SK_KERNEL(SK_IN(0, pack, from) SK_IN(1, real, scales) SK_IN(2, real, shifts) SK_IN(3, real, means)
              SK_IN(4, real, variances) SK_OUT(5, pack, to)) {
  u32 packs = SK_PARAM(0);
  u32 channels = SK_PARAM(1);
  u32 area = SK_PARAM(2);
  u32 first = SK_GROUP * (HELD * 128u) + SK_LOCAL;
  pack x[HELD];
  SK_UNROLL for (u32 h = 0u; h < HELD; ++h) x[h] = from[sk_min(first + h * 128u, packs - 1u)];
  SK_UNROLL for (u32 h = 0u; h < HELD; ++h) {
    u32 at = first + h * 128u;
    u32 plane = at * PACK / area;
    u32 channel = plane % channels;
    u32 plane_end = (plane + 1u) * area - at * PACK;
    real factor = ZERO;
    real offset = ZERO;
    real values[PACK];
    SK_UNROLL for (u32 e = 0u; e < PACK; ++e) {
      if (e == 0u || e == plane_end) {
        if (e != 0u) {
          channel = channel + 1u == channels ? 0u : channel + 1u;
          plane_end += area;
        }
        factor = scales[channel] * inverse_deviation(variances[channel]);
        offset = shifts[channel] - means[channel] * factor;
      }
      values[e] = sk_fma(element(x[h], e), factor, offset);
    }
    pack result;
    SET_PACK(result, values)
    if (at < packs) to[at] = result;
  }
}

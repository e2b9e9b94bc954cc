/* A transform of fewer than 16 points, by its definition: a thread for each output.
 * Parameters: points, outputs of the whole batch, the place of a square in the table. */

#include "zk/field.h"

SK_KERNEL(SK_IN(0, Field, from) SK_IN(1, Field, factors) SK_OUT(2, Field, to)) {
  if (SK_THREAD >= SK_PARAM(1)) return;
  u32 points = SK_PARAM(0);
  u32 point = SK_THREAD % points;
  Field sum = SK_CAST(Field, 0u);
  for (u32 i = 0u; i < points; ++i) {
    u32 sixteenths = i * point * (16u / points) % 16u;
    Field term = field_multiply(from[SK_THREAD - point + i],
                                factors[SK_PARAM(2) + 8u * 16u + sixteenths % 8u * 2u]);
    sum = sixteenths < 8u ? field_add(sum, term) : field_subtract(sum, term);
  }
  to[SK_THREAD] = sum;
}

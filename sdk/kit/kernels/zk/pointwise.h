/* Montgomery's product of two buffers, into the second. Parameter: elements. */

#include "zk/field.h"

SK_KERNEL(SK_IN(0, Field, from) SK_OUT(1, Field, to)) {
  if (SK_THREAD < SK_PARAM(0)) to[SK_THREAD] = field_multiply(from[SK_THREAD], to[SK_THREAD]);
}

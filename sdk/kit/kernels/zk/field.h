/* The field of a kernel's type. */

#include "element.h"
#if defined(SK_TYPE_GOLDILOCKS)
#define Field u64
#include "zk/goldilocks.h"
#else
#define Field u32
#include "zk/babybear.h"
#endif

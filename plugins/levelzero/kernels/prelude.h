/* What comes before each portable kernel. */
// clang-format off
#include "prelude/opencl.h"
#include "prelude/common.h"

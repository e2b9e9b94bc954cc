#include "ceilings/kernels/x86_steps.hpp"

namespace sonde::cpu {

SONDE_X86_KERNELS(sse2, 16);

}  // namespace sonde::cpu

#include "ceilings/kernels/x86/steps.hpp"

namespace sonde::cpu {

KernelSet sse2_set() { return vector_set<16>("sse2"); }

}  // namespace sonde::cpu

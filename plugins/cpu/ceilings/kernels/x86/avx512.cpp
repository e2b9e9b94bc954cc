#include "ceilings/kernels/x86/steps.hpp"

namespace sonde::cpu {

KernelSet avx512_set() { return vector_set<64>("avx512"); }
KernelSet avx512_vnni_set() { return vnni_set<64>("avx512_vnni"); }
KernelSet avx512_converting_set() { return converting_set<64>("avx512"); }
KernelSet avx512_vaes_set() { return aes_set<64, 16, AesRounds>("avx512_vaes"); }

}  // namespace sonde::cpu

#include "ceilings/kernels/x86/steps.hpp"

namespace sonde::cpu {

KernelSet avx2_set() { return vector_set<32>("avx2"); }
KernelSet avx_vnni_set() { return vnni_set<32>("avx_vnni"); }
KernelSet f16c_set() { return converting_set<32>("f16c"); }
KernelSet avx2_vaes_set() { return aes_set<32, 12, AesRounds>("avx2_vaes"); }

}  // namespace sonde::cpu

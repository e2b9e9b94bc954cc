#include "ceilings/kernels/x86/steps.hpp"

namespace sonde::cpu {

KernelSet avx2_set() { return vector_set<32>("avx2"); }

KernelSet avx_vnni_set() {
  static constexpr ChainKernel chains[] = {chain_kernel<std::uint32_t, 32, VnniDot>(DataType::u8)};
  return {"avx_vnni", chains};
}

}  // namespace sonde::cpu

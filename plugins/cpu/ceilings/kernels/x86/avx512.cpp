#include "ceilings/kernels/x86/steps.hpp"

namespace sonde::cpu {

KernelSet avx512_set() { return vector_set<64>("avx512"); }

KernelSet avx512_vnni_set() {
  static constexpr ChainKernel chains[] = {chain_kernel<std::uint32_t, 64, VnniDot>(DataType::u8)};
  return {"avx512_vnni", chains};
}

}  // namespace sonde::cpu

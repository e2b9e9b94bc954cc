#include "ceilings/kernels/x86_steps.hpp"

namespace sonde::cpu {

SONDE_X86_KERNELS(avx2, 32);
constexpr ChainKernel avx_vnni_chains[] = {chain_kernel<std::uint32_t, 32, VnniDot>(DataType::u8)};

}  // namespace sonde::cpu

#include "ceilings/kernels/x86_steps.hpp"

namespace sonde::cpu {

SONDE_X86_KERNELS(avx512, 64);
constexpr ChainKernel avx512_vnni_chains[] = {
    chain_kernel<std::uint32_t, 64, VnniDot>(DataType::u8)};

}  // namespace sonde::cpu

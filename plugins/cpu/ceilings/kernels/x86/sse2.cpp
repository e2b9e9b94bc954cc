#include "ceilings/kernels/x86/steps.hpp"

namespace sonde::cpu {
namespace {

struct CrcStep {
  static std::uint64_t next(std::uint64_t x, std::uint64_t /*neighbour*/, std::uint64_t bytes) {
    asm volatile("crc32q %1, %0" : "+r"(x) : "r"(bytes));
    return x;
  }
};

}  // namespace

KernelSet sse2_set() { return vector_set<16>("sse2"); }
KernelSet aes_ni_set() { return aes_set<16, 12, AesRounds>("aes_ni"); }

KernelSet sse4_2_set() {
  static constexpr ChainKernel chains[] = {scalar_kernel<CrcStep, 12>(DataType::u64, Chain::crc)};
  return {"sse4_2", chains};
}

KernelSet scalar_set() {
  static constexpr ChainKernel chains[] = {
      scalar_kernel<AddQuotient, 8>(DataType::u64, Chain::quotient)};
  return {"scalar", chains};
}

}  // namespace sonde::cpu

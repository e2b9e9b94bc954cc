#include "ceilings/kernels/loops.hpp"

namespace sonde::cpu {
namespace {

struct CrcStep {
  static std::uint64_t next(std::uint64_t x, std::uint64_t /*neighbour*/, std::uint64_t bytes) {
    asm volatile("crc32cx %w0, %w0, %1" : "+r"(x) : "r"(bytes));
    return x;
  }
};

}  // namespace

KernelSet crc32_set() {
  static constexpr ChainKernel chains[] = {scalar_kernel<CrcStep, 12>(DataType::u64, Chain::crc)};
  return {"crc32", chains};
}

}  // namespace sonde::cpu

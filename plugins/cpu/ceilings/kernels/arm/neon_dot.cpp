#include "ceilings/kernels/loops.hpp"

namespace sonde::cpu {
namespace {

struct SignedDot {
  template <class V>
  static V next(V x, V neighbour, V constant) {
    asm("sdot %0.4s, %1.16b, %2.16b" : "+w"(x) : "w"(neighbour), "w"(constant));
    return x;
  }
};

}  // namespace

KernelSet neon_dot_set() {
  static constexpr ChainKernel chains[] = {
      chain_kernel<std::uint32_t, 16, SignedDot>(DataType::i8, Chain::dot)};
  return {"neon_dot", chains};
}

}  // namespace sonde::cpu

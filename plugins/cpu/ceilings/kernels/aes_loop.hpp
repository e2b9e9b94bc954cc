// aes_chain, on any instructions for its rounds.
#pragma once

#include "ceilings/kernels/loops.hpp"

namespace sonde::cpu {
namespace {

// Ten instructions take ten of the eleven keys, from `Rounds::first_key` on. The other key lies
// between two encryptions, so it is merged with its neighbour there, as CBC code does.
template <class V, unsigned Chains, class Rounds>
void encrypt_chains(const std::byte* start, std::byte* end, std::uint64_t steps) {
  const auto vector = [start](unsigned number) { return load<V>(start + number * sizeof(V)); };
  V keys[10];
  SONDE_UNROLLED for (unsigned i = 0; i < 10; ++i) keys[i] = vector(Chains + Rounds::first_key + i);
  const V outer = vector(Chains + (Rounds::first_key == 0 ? 10 : 0));
  keys[Rounds::first_key == 0 ? 0 : 9] ^= outer;
  V x[Chains];
  SONDE_UNROLLED for (unsigned j = 0; j < Chains; ++j) x[j] = vector(j) ^ outer;
  do {
    SONDE_UNROLLED for (unsigned i = 0; i < 9; ++i) {
      SONDE_UNROLLED for (unsigned j = 0; j < Chains; ++j) x[j] = Rounds::round(x[j], keys[i]);
    }
    SONDE_UNROLLED for (unsigned j = 0; j < Chains; ++j) x[j] = Rounds::last_round(x[j], keys[9]);
  } while (--steps > 0);
  SONDE_UNROLLED for (unsigned j = 0; j < Chains; ++j) store(end + j * sizeof(V), x[j] ^ outer);
}

template <unsigned Bytes, unsigned Chains, class Rounds>
KernelSet aes_set(std::string_view name) {
  static constexpr ChainKernel chains[] = {
      {DataType::u32, Bytes, Chains, encrypt_chains<Vector<std::uint32_t, Bytes>, Chains, Rounds>,
       Chain::aes}};
  return {name, chains};
}

}  // namespace
}  // namespace sonde::cpu

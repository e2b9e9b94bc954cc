// Chains of Montgomery products, on each kind of multiplier.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <sonde/moduli.hpp>

namespace sonde::cpu {

// Neighbouring chains, as the catalogue lays them out.
struct ModmulChains {
  const std::uint64_t* xs;
  const std::uint64_t* ys;
  std::uint64_t* to;
  std::uint64_t count;
  std::uint64_t steps;
};

using ModmulKernel = void (*)(const ModmulChains& chains);

ModmulKernel plain_modmul(DataType curve);
#if defined(__x86_64__)
ModmulKernel mulx_modmul(DataType curve);  // Needs BMI2 and ADX.
ModmulKernel ifma_modmul(DataType curve);  // Needs AVX-512 IFMA.
#elif defined(__aarch64__)
ModmulKernel neon_modmul(DataType curve);
#endif

template <const Modulus& prime>
using FieldWords = std::array<std::uint64_t, prime.size>;

template <const Modulus& prime>
FieldWords<prime> load_operand(const std::uint64_t* numbers, std::uint64_t chain) {
  FieldWords<prime> words;
  std::copy_n(numbers + chain * prime.size, prime.size, words.begin());
  words.back() &= prime.top_mask();
  return words;
}

// The primes have two spare bits, so a chain stays below 2p and is reduced only here.
template <const Modulus& prime>
void store_reduced(const FieldWords<prime>& x, std::uint64_t* numbers, std::uint64_t chain) {
  FieldWords<prime> less;
  bool borrow = false;
  for (std::size_t i = 0; i < prime.size; ++i) {
    less[i] = x[i] - prime.words[i] - (borrow ? 1 : 0);
    borrow = x[i] == prime.words[i] ? borrow : x[i] < prime.words[i];
  }
  std::ranges::copy(borrow ? x : less, numbers + chain * prime.size);
}

}  // namespace sonde::cpu

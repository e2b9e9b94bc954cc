// Eight chains to a register, in limbs of 52 bits.
#include "modmul.hpp"

#if defined(__x86_64__)
#include <immintrin.h>

namespace sonde::cpu {
namespace {

constexpr int limb_bits = 52;
constexpr std::uint64_t limb_mask = (std::uint64_t{1} << limb_bits) - 1;

// Limb `limb` of the number times 2^shift.
template <std::size_t size>
constexpr std::uint64_t limb_of(const std::array<std::uint64_t, size>& words, int limb,
                                int shift = 0) {
  const int first = limb * limb_bits - shift;
  if (first < 0) return words[0] << shift & limb_mask;
  const auto word = static_cast<std::size_t>(first / 64);
  const std::uint64_t above = word + 1 < size ? words[word + 1] << 1 << (63 - first % 64) : 0;
  return (words[word] >> first % 64 | above) & limb_mask;
}

template <const Modulus& prime>
class IfmaChains {
 public:
  static void run(const ModmulChains& chains) {
    for (std::uint64_t first = 0; first < chains.count; first += width) {
      const std::uint64_t count = std::min(width, chains.count - first);
      Numbers x{};
      Numbers y{};
      for (std::uint64_t lane = 0; lane < count; ++lane) {
        split(load_operand<prime>(chains.xs, first + lane), 0, x, lane);
        split(load_operand<prime>(chains.ys, first + lane), excess_bits, y, lane);
      }
      multiply(x, y, chains.steps);
      for (std::uint64_t lane = 0; lane < count; ++lane) {
        store_reduced<prime>(join(x, lane), chains.to, first + lane);
      }
    }
  }

 private:
  static constexpr int limbs = (prime.size * 64 + limb_bits - 1) / limb_bits;
  // A product here divides by this much more than the catalogue's, which y makes up for.
  static constexpr int excess_bits = limbs * limb_bits - prime.size * 64;
  // Each round waits on the one before, so two sets of chains take turns.
  static constexpr int sets = 2;
  static constexpr std::uint64_t width = 8 * sets;

  struct alignas(64) Numbers {
    std::uint64_t at[limbs][width];
  };

  static void split(const FieldWords<prime>& words, int shift, Numbers& to, std::uint64_t lane) {
#pragma GCC unroll 8
    for (int limb = 0; limb < limbs; ++limb) to.at[limb][lane] = limb_of(words, limb, shift);
  }

  static FieldWords<prime> join(const Numbers& from, std::uint64_t lane) {
    FieldWords<prime> words{};
#pragma GCC unroll 8
    for (int limb = 0; limb < limbs; ++limb) {
      const auto word = static_cast<std::size_t>(limb * limb_bits / 64);
      const int offset = limb * limb_bits % 64;
      words[word] |= from.at[limb][lane] << offset;
      if (word + 1 < prime.size) words[word + 1] |= from.at[limb][lane] >> 1 >> (63 - offset);
    }
    return words;
  }

  using Sums = __m512i[limbs + 1];

  // A limb's 12 spare bits hold its carries until the product ends.
  [[gnu::target("avx512f,avx512ifma"), gnu::always_inline]] static void round(Sums& t,
                                                                              __m512i factor,
                                                                              const Numbers& y,
                                                                              int set) {
#pragma GCC unroll 8
    for (int j = 0; j < limbs; ++j) add_product(t, j, factor, _mm512_load_si512(&y.at[j][8 * set]));
    constexpr std::uint64_t negated_inverse = prime.negated_inverse();
    const __m512i multiple =
        _mm512_madd52lo_epu64(_mm512_setzero_si512(), t[0], _mm512_set1_epi64(negated_inverse));
#pragma GCC unroll 8
    for (int j = 0; j < limbs; ++j)
      add_product(t, j, multiple, _mm512_set1_epi64(limb_of(prime.words, j)));
    t[1] += t[0] >> limb_bits;
#pragma GCC unroll 8
    for (int j = 0; j < limbs; ++j) t[j] = t[j + 1];
    t[limbs] = _mm512_setzero_si512();
  }

  [[gnu::target("avx512f,avx512ifma"), gnu::always_inline]] static void add_product(Sums& t, int j,
                                                                                    __m512i a,
                                                                                    __m512i b) {
    t[j] = _mm512_madd52lo_epu64(t[j], a, b);
    t[j + 1] = _mm512_madd52hi_epu64(t[j + 1], a, b);
  }

  [[gnu::target("avx512f,avx512ifma")]] static void multiply(Numbers& x, const Numbers& y,
                                                             std::uint64_t steps) {
    for (std::uint64_t step = 0; step < steps; ++step) {
      Sums t[sets] = {};
#pragma GCC unroll 8
      for (int i = 0; i < limbs; ++i) {
#pragma GCC unroll 2
        for (int set = 0; set < sets; ++set)
          round(t[set], _mm512_load_si512(&x.at[i][8 * set]), y, set);
      }
#pragma GCC unroll 2
      for (int set = 0; set < sets; ++set) {
#pragma GCC unroll 8
        for (int j = 0; j < limbs; ++j) {
          t[set][j + 1] += t[set][j] >> limb_bits;
          _mm512_store_si512(&x.at[j][8 * set], t[set][j] & _mm512_set1_epi64(limb_mask));
        }
      }
    }
  }
};

}  // namespace

ModmulKernel ifma_modmul(DataType curve) {
  return curve == DataType::bn254 ? IfmaChains<bn254_prime>::run : IfmaChains<bls12_381_prime>::run;
}

}  // namespace sonde::cpu
#endif

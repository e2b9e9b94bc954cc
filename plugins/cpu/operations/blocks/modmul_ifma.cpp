// Eight chains to a register, in limbs of 52 bits.
#include "limbs.hpp"

#if defined(__x86_64__)
#include <immintrin.h>

namespace sonde::cpu {
namespace {

template <const Modulus& prime>
class IfmaChains : public LimbChains<prime, std::uint64_t, 52, 16> {
  using Base = LimbChains<prime, std::uint64_t, 52, 16>;
  using Base::limb_bits, Base::limb_mask, Base::limb_of, Base::limbs;
  using typename Base::Numbers;

 public:
  static void run(const ModmulChains& chains) { Base::run(chains, multiply); }

 private:
  // Each round waits on the one before, so two sets of chains take turns.
  static constexpr int sets = Base::width / 8;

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

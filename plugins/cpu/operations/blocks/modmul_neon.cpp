// Four chains to a register, in limbs of 29 bits.
#include "limbs.hpp"

#if defined(__aarch64__)
#include <arm_neon.h>

namespace sonde::cpu {
namespace {

template <const Modulus& prime>
class NeonChains : public LimbChains<prime, std::uint32_t, 29, 4> {
  using Base = LimbChains<prime, std::uint32_t, 29, 4>;
  using Base::limb_bits, Base::limb_mask, Base::limb_of, Base::limbs;
  using typename Base::Numbers;

 public:
  static void run(const ModmulChains& chains) { Base::run(chains, multiply); }

 private:
  // Of four chains. A sum takes two products in each round, and is not carried until the end.
  struct Sum {
    uint64x2_t low, high;

    // Kept in order, since clang's own order needs more registers than there are.
    void add(uint32x4_t a, uint32x4_t b) {
      asm volatile("umlal %0.2d, %1.2s, %2.2s" : "+w"(low) : "w"(a), "w"(b));
      asm volatile("umlal2 %0.2d, %1.4s, %2.4s" : "+w"(high) : "w"(a), "w"(b));
    }
    void carry_from(const Sum& below) {
      low = vsraq_n_u64(low, below.low, limb_bits);
      high = vsraq_n_u64(high, below.high, limb_bits);
    }
    uint32x4_t low_words() const {
      return vuzp1q_u32(vreinterpretq_u32_u64(low), vreinterpretq_u32_u64(high));
    }
  };
  static_assert(2 * limbs < 1 << (64 - 2 * limb_bits));

  [[gnu::flatten]] static void multiply(Numbers& x, const Numbers& y, std::uint64_t steps) {
    constexpr auto negated_inverse = static_cast<std::uint32_t>(prime.negated_inverse());
    const uint32x4_t mask = vdupq_n_u32(limb_mask);
    Numbers p;
    for (int j = 0; j < limbs; ++j) vst1q_u32(p.at[j], vdupq_n_u32(limb_of(prime.words, j)));
    for (std::uint64_t step = 0; step < steps; ++step) {
      Sum t[limbs];
#pragma GCC unroll 16
      for (Sum& sum : t) sum = {vdupq_n_u64(0), vdupq_n_u64(0)};
#pragma GCC unroll 16
      for (int i = 0; i < limbs; ++i) {
        asm volatile("" ::"r"(&p)
                     : "memory");  // The registers are for the sums, so operands are loaded again.
        const uint32x4_t factor = vld1q_u32(x.at[i]);
        t[0].add(factor, vld1q_u32(y.at[0]));
        const uint32x4_t multiple = vmulq_n_u32(t[0].low_words(), negated_inverse) & mask;
        t[0].add(multiple, vld1q_u32(p.at[0]));
        t[1].carry_from(t[0]);
#pragma GCC unroll 16
        for (int j = 1; j < limbs; ++j) {
          t[j].add(factor, vld1q_u32(y.at[j]));
          t[j].add(multiple, vld1q_u32(p.at[j]));
          t[j - 1] = t[j];
        }
        t[limbs - 1] = {vdupq_n_u64(0), vdupq_n_u64(0)};
      }
#pragma GCC unroll 16
      for (int j = 0; j < limbs; ++j) {
        if (j > 0) t[j].carry_from(t[j - 1]);
        vst1q_u32(x.at[j], t[j].low_words() & mask);
      }
    }
  }
};

}  // namespace

ModmulKernel neon_modmul(DataType curve) {
  return curve == DataType::bn254 ? NeonChains<bn254_prime>::run : NeonChains<bls12_381_prime>::run;
}

}  // namespace sonde::cpu
#endif

// Chains side by side, in limbs that leave room for carries, as a vector multiplier wants them.
#pragma once

#include "modmul.hpp"

namespace sonde::cpu {

template <const Modulus& prime, class Limb, int bits, std::uint64_t chains_at_once>
class LimbChains {
 protected:
  static constexpr int limb_bits = bits;
  static constexpr std::uint64_t limb_mask = (std::uint64_t{1} << limb_bits) - 1;
  static constexpr int limbs = (prime.size * 64 + limb_bits - 1) / limb_bits;
  static constexpr std::uint64_t width = chains_at_once;

  struct alignas(64) Numbers {
    Limb at[limbs][width];
  };

  // Limb `limb` of the number times 2^shift.
  template <std::size_t size>
  static constexpr Limb limb_of(const std::array<std::uint64_t, size>& words, int limb,
                                int shift = 0) {
    const int first = limb * limb_bits - shift;
    if (first < 0) return words[0] << shift & limb_mask;
    const auto word = static_cast<std::size_t>(first / 64);
    const std::uint64_t above = word + 1 < size ? words[word + 1] << 1 << (63 - first % 64) : 0;
    return (words[word] >> first % 64 | above) & limb_mask;
  }

  // `multiply` takes x through that many Montgomery products with y.
  static void run(const ModmulChains& chains,
                  void (*multiply)(Numbers& x, const Numbers& y, std::uint64_t steps)) {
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
  // A product here divides by this much more than the catalogue's, which y makes up for.
  static constexpr int excess_bits = limbs * limb_bits - prime.size * 64;

  static void split(const FieldWords<prime>& words, int shift, Numbers& to, std::uint64_t lane) {
#pragma GCC unroll 16
    for (int limb = 0; limb < limbs; ++limb) to.at[limb][lane] = limb_of(words, limb, shift);
  }

  static FieldWords<prime> join(const Numbers& from, std::uint64_t lane) {
    FieldWords<prime> words{};
#pragma GCC unroll 16
    for (int limb = 0; limb < limbs; ++limb) {
      const auto word = static_cast<std::size_t>(limb * limb_bits / 64);
      const int offset = limb * limb_bits % 64;
      const std::uint64_t value = from.at[limb][lane];
      words[word] |= value << offset;
      if (word + 1 < prime.size) words[word + 1] |= value >> 1 >> (63 - offset);
    }
    return words;
  }
};

}  // namespace sonde::cpu

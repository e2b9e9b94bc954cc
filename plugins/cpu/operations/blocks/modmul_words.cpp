// One chain at a time, in 64-bit words.
#include "modmul.hpp"

namespace sonde::cpu {
namespace {

// Each kind of row adds `factor` times the number at `words` to t, which has one more word.
struct PlainRow {
  template <std::size_t length>
  static void add(std::uint64_t (&t)[length], const std::uint64_t* words, std::uint64_t factor) {
    __extension__ using DoubleWord = unsigned __int128;
    std::uint64_t carry = 0;
#pragma GCC unroll 6
    for (std::size_t j = 0; j + 1 < length; ++j) {
      const DoubleWord sum = DoubleWord{words[j]} * factor + t[j] + carry;
      t[j] = static_cast<std::uint64_t>(sum);
      carry = static_cast<std::uint64_t>(sum >> 64);
    }
    t[length - 1] += carry;
  }
};

#if defined(__x86_64__)
// Low halves carry through the overflow flag and high halves through the carry flag, at once.
// No compiler makes that from intrinsics.
struct MulxRow {
  // clang-format off
#define SONDE_COLUMN(j, next) \
  "mulx " #j "*8(%[words]), %[low], %[high]; adox %[low], %[t" #j "]; adcx %[high], %[t" #next "];"
#define SONDE_FOUR_COLUMNS \
  "xor %k[low], %k[low];" SONDE_COLUMN(0, 1) SONDE_COLUMN(1, 2) SONDE_COLUMN(2, 3) SONDE_COLUMN(3, 4)
#define SONDE_LAST_CARRY(j) "mov $0, %k[low]; adox %[low], %[t" #j "]"
#define SONDE_SUM(j) [t##j] "+&r"(t[j])
#define SONDE_OUTPUTS \
  [low] "=&r"(low), [high] "=&r"(high), SONDE_SUM(0), SONDE_SUM(1), SONDE_SUM(2), SONDE_SUM(3), SONDE_SUM(4)

  template <std::size_t length>
  static void add(std::uint64_t (&t)[length], const std::uint64_t* words, std::uint64_t factor) {
    std::uint64_t low;
    std::uint64_t high;
    if constexpr (length == 5) {
      asm(SONDE_FOUR_COLUMNS SONDE_LAST_CARRY(4)
          : SONDE_OUTPUTS
          : [words] "r"(words), "d"(factor) : "cc", "memory");
    } else {
      asm(SONDE_FOUR_COLUMNS SONDE_COLUMN(4, 5) SONDE_COLUMN(5, 6) SONDE_LAST_CARRY(6)
          : SONDE_OUTPUTS, SONDE_SUM(5), SONDE_SUM(6)
          : [words] "r"(words), "d"(factor) : "cc", "memory");
    }
  }
  // clang-format on
};
#endif

template <const Modulus& prime, class Row>
[[gnu::flatten]] void run_word_chains(const ModmulChains& chains) {
  constexpr std::uint64_t negated_inverse = prime.negated_inverse();
  for (std::uint64_t chain = 0; chain < chains.count; ++chain) {
    FieldWords<prime> x = load_operand<prime>(chains.xs, chain);
    const FieldWords<prime> y = load_operand<prime>(chains.ys, chain);
    for (std::uint64_t step = 0; step < chains.steps; ++step) {
      std::uint64_t t[prime.size + 1] = {};
#pragma GCC unroll 6
      for (std::size_t i = 0; i < prime.size; ++i) {
        Row::add(t, y.data(), x[i]);
        Row::add(t, prime.words.data(), t[0] * negated_inverse);
#pragma GCC unroll 6
        for (std::size_t j = 0; j < prime.size; ++j) t[j] = t[j + 1];
        t[prime.size] = 0;
      }
#pragma GCC unroll 6
      for (std::size_t j = 0; j < prime.size; ++j) x[j] = t[j];
    }
    store_reduced<prime>(x, chains.to, chain);
  }
}

template <class Row>
ModmulKernel word_modmul(DataType curve) {
  return curve == DataType::bn254 ? run_word_chains<bn254_prime, Row>
                                  : run_word_chains<bls12_381_prime, Row>;
}

}  // namespace

ModmulKernel plain_modmul(DataType curve) { return word_modmul<PlainRow>(curve); }
#if defined(__x86_64__)
ModmulKernel mulx_modmul(DataType curve) { return word_modmul<MulxRow>(curve); }
#endif

}  // namespace sonde::cpu

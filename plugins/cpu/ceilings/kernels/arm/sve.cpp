#include "ceilings/kernels/arm/neon_memory.hpp"
#include "ceilings/kernels/arm/sve_loops.hpp"

namespace sonde::cpu {
namespace {

SONDE_SVE_STEP(SquareHalves, "fmad %0.h, %3/m, %0.h, %2.h");
SONDE_SVE_STEP(SquareSingles, "fmad %0.s, %3/m, %0.s, %2.s");
SONDE_SVE_STEP(SquareDoubles, "fmad %0.d, %3/m, %0.d, %2.d");
SONDE_SVE_STEP(Multiply8, "mla %0.b, %3/m, %1.b, %2.b");
SONDE_SVE_STEP(Multiply16, "mla %0.h, %3/m, %1.h, %2.h");
SONDE_SVE_STEP(Multiply32, "mla %0.s, %3/m, %1.s, %2.s");
SONDE_SVE_STEP(Multiply64, "mla %0.d, %3/m, %1.d, %2.d");
SONDE_SVE_STEP(ByteDot, "sdot %0.s, %1.b, %2.b");

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SONDE_SVE_GROWTH(Name, lane, next)                                           \
  struct Name {                                                                      \
    SONDE_INLINED static void apply(Bits& bits, Bits /*neighbour*/, Bits constant) { \
      const svbool_t all = svptrue_b8();                                             \
      const auto x = svreinterpret_##lane(bits);                                     \
      const auto c = svreinterpret_##lane(constant);                                 \
      bits = svreinterpret_u8(next);                                                 \
    }                                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

SONDE_SVE_GROWTH(DivideSingles, f32, svadd_x(all, x, svdiv_x(all, c, x)));
SONDE_SVE_GROWTH(DivideDoubles, f64, svadd_x(all, x, svdiv_x(all, c, x)));
SONDE_SVE_GROWTH(RootSingles, f32, svmla_x(all, x, c, svsqrt_x(all, x)));
SONDE_SVE_GROWTH(RootDoubles, f64, svmla_x(all, x, c, svsqrt_x(all, x)));

using Word = MemoryKernels::Word;

template <class... Sums>
SONDE_INLINED Word sum_into(const Word* in, std::uint64_t count, Word passes, Sums... sums) {
  const svbool_t all = svptrue_b8();
  const std::uint64_t round = sizeof...(sums) * svcntw();
  const std::uint64_t whole = count / round * round;
  svuint32_t rest = svdup_u32(0);
  for (; passes > 0; --passes) {
    asm volatile("" ::: "memory");  // Every pass must load again.
    for (const Word* at = in; at != in + whole; at += round) {
      std::int64_t number = 0;
      ((sums = svadd_x(all, sums, svld1_vnum(all, at, number++))), ...);
    }
    for (std::uint64_t i = whole; i < count; i += svcntw())
      rest = svadd_x(all, rest, svld1(svwhilelt_b32(i, count), in + i));
  }
  return (svaddv(all, rest) + ... + svaddv(all, sums));
}

Word sum_words(const Word* in, std::uint64_t count, Word passes) {
  const svuint32_t zero = svdup_u32(0);
  return sum_into(in, count, passes, zero, zero, zero, zero, zero, zero, zero, zero);
}

}  // namespace

KernelSet sve_set() {
  static const ChainKernel chains[] = {
      sve_chains<SquareSingles>(DataType::f32),
      sve_chains<SquareDoubles>(DataType::f64),
      sve_chains<SquareHalves>(DataType::f16),
      sve_chains<Multiply16>(DataType::i16),
      sve_chains<Multiply32>(DataType::i32),
      sve_chains<Multiply64>(DataType::i64),
      sve_chains<ByteDot>(DataType::i8, Chain::dot),
      sve_chains<Multiply8>(DataType::u8),
      sve_chains<DivideSingles, divider_chains>(DataType::f32, Chain::divide),
      sve_chains<DivideDoubles, divider_chains>(DataType::f64, Chain::divide),
      sve_chains<RootSingles, divider_chains>(DataType::f32, Chain::root),
      sve_chains<RootDoubles, divider_chains>(DataType::f64, Chain::root)};
  static constexpr MemoryKernels memory = memory_kernels(sum_words);
  return {"sve", chains, {}, &memory};
}

}  // namespace sonde::cpu

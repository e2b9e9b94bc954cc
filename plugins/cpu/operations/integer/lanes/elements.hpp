// The prelude under which the portable kernels' element functions run one element in each lane.
// It stands in for the kit's element.h.
#pragma once

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <cstddef>
#include <cstdint>
#include <utility>

#define SK_FN [[maybe_unused, gnu::always_inline]] static inline
#define SK_STRUCT(name) struct name
#define SK_TABLE(type, name, count) static constexpr type name[count]
#define SK_CAST(type, value) static_cast<type>(value)
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type.
#define SK_SPLAT(type, value) (type{} + (value))
#define SK_UNROLL _Pragma("GCC unroll 64")
#define SK_UNROLL_4 _Pragma("GCC unroll 4")

namespace sonde::cpu::integer::SONDE_LANES_NAME {

using i32 = std::int32_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

#if defined(__AVX512F__)
constexpr u64 vector_bytes = 64;
constexpr const char* vector_name = "avx512";
#elif defined(__AVX2__)
constexpr u64 vector_bytes = 32;
constexpr const char* vector_name = "avx2";
#elif defined(__SSE2__)
constexpr u64 vector_bytes = 16;
constexpr const char* vector_name = "sse2";
#else
constexpr u64 vector_bytes = 16;
constexpr const char* vector_name = "vectors";
#endif

using Word [[gnu::vector_size(vector_bytes)]] = u32;
using Real [[gnu::vector_size(vector_bytes)]] = float;
using WordPair [[gnu::vector_size(vector_bytes)]] = u64;

template <class Vector>
constexpr u64 lanes_of = vector_bytes / sizeof(Vector{}[0]);

template <class Value>
SK_FN Value sk_min(Value a, Value b) {
  return a < b ? a : b;
}
SK_FN Word sk_rotate_left(Word x, u32 by) { return (x << by) | (x >> (32 - by)); }
SK_FN Real to_real(Word x) { return __builtin_convertvector(x, Real); }
SK_FN Word to_word(Real x) { return __builtin_convertvector(x, Word); }

SK_FN WordPair pair_of(WordPair low, WordPair high) { return low | high << 32; }
SK_FN WordPair pair_low(WordPair pair) { return pair & 0xFFFFFFFF; }
SK_FN WordPair pair_high(WordPair pair) { return pair >> 32; }
SK_FN WordPair pair_rotate(WordPair pair, u32 by) {
  return by == 0 ? pair : (pair << by) | (pair >> (64 - by));
}

// Compilers do not find this instruction by themselves.
SK_FN WordPair multiply_halves(WordPair a, WordPair b) {
#if defined(__AVX512F__)
  return WordPair(_mm512_maskz_mul_epu32(0xFF, __m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return WordPair(_mm256_mul_epu32(__m256i(a), __m256i(b)));
#elif defined(__SSE2__)
  return WordPair(_mm_mul_epu32(__m128i(a), __m128i(b)));
#else
  using Halves [[gnu::vector_size(vector_bytes / 2)]] = u32;
  return __builtin_convertvector(__builtin_convertvector(a, Halves), WordPair) *
         __builtin_convertvector(__builtin_convertvector(b, Halves), WordPair);
#endif
}

// Lane i is from `low` if it has `bit` clear, else from `high`: the lane whose number is i's with
// that bit set to `choice`.
template <u64 bit, u64 choice, class Vector, std::size_t... i>
SK_FN Vector weave(Vector low, Vector high, std::index_sequence<i...> /*lanes*/) {
  return __builtin_shufflevector(low, high,
                                 ((i & ~bit) + choice * bit + (i & bit) / bit * sizeof...(i))...);
}
template <u64 bit, u64 choice, class Vector>
SK_FN Vector weave(Vector low, Vector high) {
  return weave<bit, choice>(low, high, std::make_index_sequence<lanes_of<Vector>>());
}

SK_FN Word sk_mulhi(Word a, Word b) {
  const WordPair even = multiply_halves(WordPair(a), WordPair(b));
  const WordPair odd = multiply_halves(WordPair(a) >> 32, WordPair(b) >> 32);
  return weave<1, 1>(Word(even), Word(odd));
}

// It stays in wide lanes throughout, and shares its first products with sk_mulhi(a, b).
SK_FN Word montgomery_excess(Word a, Word b, u32 inverse, u32 modulus) {
  const auto multiple = [&](WordPair x, WordPair y) {
    const WordPair times = multiply_halves(multiply_halves(x, y), WordPair{} + inverse);
    return Word(multiply_halves(times, WordPair{} + modulus));
  };
  return weave<1, 1>(multiple(WordPair(a), WordPair(b)),
                     multiple(WordPair(a) >> 32, WordPair(b) >> 32));
}

}  // namespace sonde::cpu::integer::SONDE_LANES_NAME

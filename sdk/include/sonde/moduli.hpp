// The primes of the catalogue's curves and of its BFV operations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <sonde/data_type.hpp>
#include <vector>

namespace sonde {

// An odd prime with at least one spare bit in its top word.
struct Modulus {
  std::array<std::uint64_t, 6> words;  // The lowest first.
  std::size_t size;                    // In words.
  int bits;

  // -1 / p modulo 2^64, by Newton's iteration: Montgomery's factor.
  constexpr std::uint64_t negated_inverse() const {
    std::uint64_t inverse = 1;
    for (int step = 0; step < 6; ++step) inverse *= 2 - words[0] * inverse;
    return -inverse;
  }
  // Clears enough of any number's top word to bring it below the prime.
  constexpr std::uint64_t top_mask() const { return ~std::uint64_t{0} >> (64 * size + 1 - bits); }
};

inline constexpr Modulus bn254_prime{
    {0x3C208C16D87CFD47, 0x97816A916871CA8D, 0xB85045B68181585D, 0x30644E72E131A029}, 4, 254};
inline constexpr Modulus bn254_order{
    {0x43E1F593F0000001, 0x2833E84879B97091, 0xB85045B68181585D, 0x30644E72E131A029}, 4, 254};
inline constexpr Modulus bls12_381_prime{
    {0xB9FEFFFFFFFFAAAB, 0x1EABFFFEB153FFFF, 0x6730D2A0F6B0F624, 0x64774B84F38512BF,
     0x4B1BA7B6434BACD7, 0x1A0111EA397FE69A},
    6,
    381};
inline constexpr Modulus bls12_381_order{
    {0xFFFFFFFF00000001, 0x53BDA402FFFE5BFE, 0x3339D80809A1D805, 0x73EDA753299D7D48}, 4, 255};

// `curve` is bn254 or bls12_381.
constexpr const Modulus& prime_of(DataType curve) {
  return curve == DataType::bn254 ? bn254_prime : bls12_381_prime;
}
constexpr const Modulus& order_of(DataType curve) {
  return curve == DataType::bn254 ? bn254_order : bls12_381_order;
}

inline constexpr std::uint32_t bfv_plain_modulus = 65537;
// The `count` largest primes below 2^31 that are 1 modulo 2^17, the largest first.
std::vector<std::uint32_t> bfv_primes(std::size_t count);

}  // namespace sonde

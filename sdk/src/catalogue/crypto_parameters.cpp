#include <bitset>
#include <sonde/fields.hpp>
#include <sonde/hashes.hpp>

namespace sonde {
namespace {

// The self-shrinking Grain generator that the Poseidon papers draw round constants from.
class Grain {
 public:
  Grain() {
    struct Setting {
      std::uint32_t value;
      int bits;
    };
    constexpr Setting prime_field{1, 2};
    constexpr Setting power_sbox{0, 4};
    for (const auto [value, bits] : {prime_field,
                                     power_sbox,
                                     {element_bits, 12},
                                     {poseidon_width, 12},
                                     {poseidon_full_rounds, 10},
                                     {poseidon_partial_rounds, 10},
                                     {~0U, 30}}) {
      for (int bit = bits - 1; bit >= 0; --bit) push(((value >> bit) & 1) != 0);
    }
    for (int i = 0; i < 160; ++i) step();
  }

  std::uint32_t element() {
    std::uint32_t value = 0;
    for (int bits = 0; bits < element_bits;) {
      const bool kept = step();
      const bool bit = step();
      if (!kept) continue;
      value = value * 2 + (bit ? 1 : 0);
      ++bits;
    }
    return value < babybear_modulus ? value : element();
  }

 private:
  static constexpr int element_bits = 31;

  void push(bool bit) { (state_ >>= 1)[79] = bit; }
  bool step() {
    bool bit = false;
    for (const int tap : {0, 13, 23, 38, 51, 62}) bit = bit != state_[tap];
    push(bit);
    return bit;
  }

  std::bitset<80> state_;
};

}  // namespace

std::vector<MerkleLevel> merkle_levels(std::uint64_t leaves) {
  std::vector<MerkleLevel> levels{{0, leaves}};
  while (levels.back().nodes() > 1) {
    const MerkleLevel below = levels.back();
    levels.push_back({below.first + below.nodes(), below.nodes()});
  }
  return levels;
}

PoseidonConstants poseidon_constants() {
  Grain grain;
  PoseidonConstants constants{};
  for (std::uint32_t& constant : constants) constant = grain.element();
  return constants;
}

PoseidonConstants poseidon_kernel_constants() {
  PoseidonConstants constants = poseidon_constants();
  for (std::uint32_t& constant : constants)
    constant = static_cast<std::uint32_t>(PrimeField(DataType::babybear).to_montgomery(constant));
  return constants;
}

}  // namespace sonde

#include "compose/recipes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sonde/moduli.hpp>

namespace sonde::compose {
namespace {

using Recipe = std::vector<Ingredient>;

// The blocks, each by how much of its work is wanted.

Ingredient field_products(DataType curve, double count) {
  const Shape& shape = find_operation("modmul")->default_shape;
  return {{"modmul", curve, shape}, count / static_cast<double>(shape[0] * shape[1])};
}

Ingredient keccak_permutations(double count) {
  constexpr std::uint64_t messages = 16384;
  constexpr double permutations_each = 2;
  return {{"keccak256", DataType::u8, {messages, 256}}, count / (messages * permutations_each)};
}

double butterflies(double points) { return points / 2 * std::log2(points); }

// A product modulo a one-word prime, in a transform or outside it, costs one butterfly.
Ingredient word_products(std::uint64_t points, double count) {
  const std::uint64_t batch = (1 << 20) / points;
  return {{"ntt", DataType::babybear, {batch, points}}, count / (batch * butterflies(points))};
}

Ingredient word_sums(double count) {
  return {{"add", DataType::f32, {1024, 1024}}, count / (1024 * 1024)};
}

// Curves. A squaring counts as a product, and additions are free.

// The additions for `bits` of scalar in non-adjacent form with that window.
constexpr double window_additions(double bits, double window) { return bits / (window + 1); }

Recipe ecdsa_recipe(const Case& wanted) {
  constexpr double doubling = 7;
  constexpr double addition = 11;
  constexpr double table = doubling + 7 * addition;
  constexpr double each =
      table + 128 * doubling + (window_additions(256, 5) + window_additions(256, 15)) * addition;
  return {field_products(DataType::bn254, wanted.shape[0] * each)};
}

Recipe ed25519_recipe(const Case& wanted) {
  constexpr double decoding = 251 + 11 + 12;
  constexpr double table = 9 + 7 * 9;
  constexpr double ladder = 253 * 7 + window_additions(253, 5) * (8 + 7);
  constexpr double encoding = 254 + 11 + 2;
  return {
      field_products(DataType::bn254, wanted.shape[0] * (decoding + table + ladder + encoding))};
}

Recipe bls_recipe(const Case& wanted) {
  constexpr double decoding = 462.5 + 935;
  constexpr double verifying = 28836.5;
  return {field_products(DataType::bls12_381, wanted.shape[0] * (decoding + verifying))};
}

// Pippenger's buckets with signed digits, at the window that needs the fewest products.
Recipe msm_recipe(const Case& wanted) {
  constexpr double mixed_addition = 10;
  constexpr double addition = 14;
  constexpr double doubling = 7;
  const double bits = order_of(wanted.type).bits;
  double fewest = std::numeric_limits<double>::infinity();
  for (int window = 1; window <= 24; ++window) {
    const double each_window = wanted.shape[0] * mixed_addition + std::ldexp(addition, window);
    fewest = std::min(fewest, std::ceil((bits + 1) / window) * each_window + bits * doubling);
  }
  return {field_products(wanted.type, fewest)};
}

// Lattices, on polynomials of 256 coefficients.

Recipe lattice_recipe(const Case& wanted, double permutations, double products) {
  return {keccak_permutations(wanted.shape[0] * permutations),
          word_products(256, wanted.shape[0] * products)};
}

// ML-KEM's transform stops a layer early, and so its products are of pairs of coefficients.
constexpr double kem_products(double transforms, double polynomial_products) {
  return transforms * 7 * 128 + polynomial_products * 5 * 128;
}

constexpr double dsa_products(double transforms, double polynomial_products) {
  return transforms * 8 * 128 + polynomial_products * 256;
}

Recipe kyber_keygen_recipe(const Case& wanted) {
  return lattice_recipe(wanted, 1 + 9 * 3 + 6 + 9, kem_products(6, 9));
}

Recipe kyber_encaps_recipe(const Case& wanted) {
  return lattice_recipe(wanted, 1 + 7, kem_products(7, 12));
}

Recipe kyber_decaps_recipe(const Case& wanted) {
  return lattice_recipe(wanted, 1 + 7 + 9, kem_products(7 + 4, 12 + 3));
}

constexpr double dsa_matrix_permutations = 30 * 5;

Recipe dilithium_sign_recipe(const Case& wanted) {
  // An attempt passes each of its two main tests if no coefficient is within beta of a bound.
  const double first_passes = std::exp(-256.0 * 196 * 5 / (1 << 19));
  const double second_passes = std::exp(-256.0 * 196 * 6 / 261888);
  const double attempts = 1 / (first_passes * second_passes);
  const double products = dsa_products(17, 0) + attempts * dsa_products(17, 35) +
                          (attempts * first_passes + 1) * dsa_products(6, 6);
  return lattice_recipe(wanted, dsa_matrix_permutations + 2 + attempts * (25 + 7 + 1), products);
}

Recipe dilithium_verify_recipe(const Case& wanted) {
  return lattice_recipe(wanted, dsa_matrix_permutations + 1 + 1 + 7, dsa_products(18, 36));
}

// BFV. Counts are of whole rows of DEGREE residues.

Recipe bfv_recipe(const Case& wanted, double transforms, double row_products) {
  const std::uint64_t degree = wanted.shape[1];
  const double each = transforms * butterflies(degree) + row_products * degree;
  return {word_products(degree, wanted.shape[0] * each)};
}

Recipe bfv_encrypt_recipe(const Case& wanted) {
  const double primes = wanted.shape[2];
  return bfv_recipe(wanted, 3 * primes, 3 * primes);
}

Recipe bfv_decrypt_recipe(const Case& wanted) {
  const double primes = wanted.shape[2];
  return bfv_recipe(wanted, 2 * primes, 3 * primes);
}

Recipe bfv_add_recipe(const Case& wanted) { return {word_sums(layout_of(wanted).output.count)}; }

// BEHZ: four polynomials go to a second base with one more prime, and three come back.
Recipe bfv_mul_recipe(const Case& wanted) {
  const double primes = wanted.shape[2];
  const double both_bases = 2 * primes + 1;
  const double conversion = primes * (primes + 2);
  return bfv_recipe(wanted, (4 + 3) * both_bases, (4 + 3) * both_bases + (4 + 3 * 2) * conversion);
}

struct RecipeRow {
  std::string_view operation;
  Recipe (*make)(const Case& wanted);
};

constexpr RecipeRow recipe_rows[] = {
    {"ecdsa_verify", ecdsa_recipe},
    {"ed25519_verify", ed25519_recipe},
    {"bls_verify", bls_recipe},
    {"msm", msm_recipe},
    {"kyber_keygen", kyber_keygen_recipe},
    {"kyber_encaps", kyber_encaps_recipe},
    {"kyber_decaps", kyber_decaps_recipe},
    {"dilithium_sign", dilithium_sign_recipe},
    {"dilithium_verify", dilithium_verify_recipe},
    {"bfv_encrypt", bfv_encrypt_recipe},
    {"bfv_decrypt", bfv_decrypt_recipe},
    {"bfv_add", bfv_add_recipe},
    {"bfv_mul", bfv_mul_recipe},
};

}  // namespace

std::vector<Ingredient> recipe_for(const Case& wanted) {
  const auto* row = std::ranges::find(recipe_rows, wanted.operation, &RecipeRow::operation);
  if (row == std::end(recipe_rows)) return {};
  layout_of(wanted);  // Refuses a wrong type or shape.
  return row->make(wanted);
}

}  // namespace sonde::compose

// The BFV checks, against the scheme as a textbook has it: whole integers and no residues.
#include <gtest/gtest.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <sonde/moduli.hpp>

#include "support/written_case.hpp"

namespace sonde::test {
namespace {

using Whole = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                            boost::multiprecision::et_off>;
using Ring = std::vector<Whole>;
using Residues = std::vector<std::uint32_t>;

Ring operator+(Ring a, const Ring& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += b[i];
  return a;
}

Ring operator*(const Ring& a, const Ring& b) {
  Ring product(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < a.size(); ++j) {
      product[(i + j) % a.size()] += i + j < a.size() ? a[i] * b[j] : -a[i] * b[j];
    }
  }
  return product;
}

class Textbook : public WrittenCase {
 public:
  Textbook(const char* operation, const Shape& shape)
      : WrittenCase({operation, DataType::u32, shape, "", static_cast<std::uint32_t>(shape[1])}),
        degree_(shape[1]),
        primes_(bfv_primes(shape[2])) {
    for (const std::uint32_t prime : primes_) q_ *= prime;
  }

  // Polynomial `index` of an input of residues, and of one of small numbers.
  Ring whole(std::uint32_t buffer, std::size_t index) const {
    const Residues words = input<std::uint32_t>(buffer);
    Ring ring(degree_);
    for (std::size_t row = 0; row < primes_.size(); ++row) {
      const Whole prime = primes_[row];
      const Whole weight = q_ / prime * powm(q_ / prime, prime - 2, prime);
      for (std::size_t k = 0; k < degree_; ++k) {
        const std::uint32_t word = words[(index * primes_.size() + row) * degree_ + k];
        EXPECT_LT(word, primes_[row]);
        ring[k] = (ring[k] + weight * word) % q_;
      }
    }
    return ring;
  }
  Ring small(std::uint32_t buffer, std::size_t index) const {
    const auto words = input<std::int32_t>(buffer);
    return {words.begin() + index * degree_, words.begin() + (index + 1) * degree_};
  }

  Ring scaled_up(Ring ring) const {
    for (Whole& value : ring) value *= q_ / bfv_plain_modulus;
    return ring;
  }
  // Rounded, after a shift by a multiple of Q^2 that makes it positive and changes no residue.
  Ring scaled_down(Ring ring) const {
    for (Whole& value : ring)
      value = ((value + 4 * degree_ * q_ * q_) * bfv_plain_modulus + q_ / 2) / q_;
    return ring;
  }

  void append(Residues& to, const Ring& ring) const {
    for (const std::uint32_t prime : primes_) append_row(to, ring, prime);
  }
  static void append_row(Residues& to, const Ring& ring, std::uint32_t modulus) {
    for (const Whole& value : ring)
      to.push_back(static_cast<std::uint32_t>((value % modulus + modulus) % modulus));
  }

 private:
  std::size_t degree_;
  Residues primes_;
  Whole q_ = 1;
};

// `compute` appends one item's output.
void expect_only_the_textbook_passes(const char* operation,
                                     void (*compute)(const Textbook&, std::size_t, Residues&)) {
  for (const Shape& shape : {Shape{1, 2, 3}, Shape{3, 16, 8}, Shape{2, 128, 3}}) {
    const Textbook bfv(operation, shape);
    Residues output;
    for (std::size_t item = 0; item < shape[0]; ++item) compute(bfv, item, output);
    EXPECT_TRUE(bfv.passes(output)) << shape[1];
    output.back() ^= 1;
    EXPECT_FALSE(bfv.passes(output)) << shape[1];
  }
}

TEST(Bfv, Encrypt) {
  expect_only_the_textbook_passes(
      "bfv_encrypt", [](const Textbook& bfv, std::size_t item, Residues& to) {
        const Ring u = bfv.small(2, 3 * item);
        bfv.append(to, bfv.whole(0, 0) * u + bfv.small(2, 3 * item + 1) +
                           bfv.scaled_up(bfv.small(1, item)));
        bfv.append(to, bfv.whole(0, 1) * u + bfv.small(2, 3 * item + 2));
      });
}

TEST(Bfv, Decrypt) {
  expect_only_the_textbook_passes(
      "bfv_decrypt", [](const Textbook& bfv, std::size_t item, Residues& to) {
        const Ring phase = bfv.whole(1, 2 * item) + bfv.whole(1, 2 * item + 1) * bfv.small(0, 0);
        Textbook::append_row(to, bfv.scaled_down(phase), bfv_plain_modulus);
      });
}

TEST(Bfv, Add) {
  expect_only_the_textbook_passes("bfv_add",
                                  [](const Textbook& bfv, std::size_t item, Residues& to) {
                                    for (const std::size_t part : {2 * item, 2 * item + 1})
                                      bfv.append(to, bfv.whole(0, part) + bfv.whole(1, part));
                                  });
}

TEST(Bfv, Multiply) {
  expect_only_the_textbook_passes(
      "bfv_mul", [](const Textbook& bfv, std::size_t item, Residues& to) {
        const Ring a[] = {bfv.whole(0, 2 * item), bfv.whole(0, 2 * item + 1)};
        const Ring b[] = {bfv.whole(1, 2 * item), bfv.whole(1, 2 * item + 1)};
        for (const Ring& part : {a[0] * b[0], a[0] * b[1] + a[1] * b[0], a[1] * b[1]})
          bfv.append(to, bfv.scaled_down(part));
      });
}

TEST(Bfv, ThePrimesAllowTheLargestTransform) {
  const Residues primes = bfv_primes(64);
  ASSERT_EQ(primes.size(), 64);
  for (const std::uint32_t prime : primes) {
    EXPECT_EQ(prime % (2 * 65536), 1);
    EXPECT_EQ(prime >> 30, 1);
    EXPECT_EQ(powm(Whole(3), Whole(prime - 1), Whole(prime)), 1);
  }
}

TEST(Bfv, RefusesARingThatItDoesNotHave) {
  for (const Shape& shape :
       {Shape{1, 1000, 3}, Shape{1, 1, 3}, Shape{1, 131072, 3}, Shape{1, 8, 2}, Shape{1, 8, 65}}) {
    EXPECT_THROW(layout_of({"bfv_mul", DataType::u32, shape}), std::invalid_argument);
  }
}

}  // namespace
}  // namespace sonde::test

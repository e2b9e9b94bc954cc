// The checks of msm and modmul, against OpenSSL's arithmetic on general curves.
#include <gtest/gtest.h>
#include <openssl/bn.h>
#include <openssl/ec.h>

#include <sonde/moduli.hpp>

#include "support/cases.hpp"
#include "support/written_case.hpp"

namespace sonde::test {
namespace {

using Bignum = std::shared_ptr<BIGNUM>;
using CurvePoint = std::shared_ptr<EC_POINT>;

Bignum bignum(const void* little_endian, std::size_t bytes) {
  return {BN_lebin2bn(static_cast<const unsigned char*>(little_endian), bytes, nullptr), BN_free};
}

Bignum decimal(const char* digits) {
  BIGNUM* number = nullptr;
  BN_dec2bn(&number, digits);
  return {number, BN_free};
}

void append_bignum(std::vector<unsigned char>& to, const Bignum& number, std::size_t bytes) {
  to.resize(to.size() + bytes);
  BN_bn2lebinpad(number.get(), &to[to.size() - bytes], bytes);
}

struct PublishedCurve {
  DataType type;
  const char* prime;
  const char* b;
};

constexpr PublishedCurve published_curves[] = {
    {DataType::bn254,
     "21888242871839275222246405745257275088696311157297823662689037894645226208583", "3"},
    {DataType::bls12_381,
     "400240955522166739341778982573590415655688281993900788533205813612403165049083786444268762912"
     "9015664037894272559787",
     "4"},
};

std::vector<unsigned char> openssl_msm(const PublishedCurve& curve, const WrittenCase& written) {
  const std::shared_ptr<EC_GROUP> group(
      EC_GROUP_new_curve_GFp(decimal(curve.prime).get(), decimal("0").get(), decimal(curve.b).get(),
                             nullptr),
      EC_GROUP_free);
  const std::size_t size = bytes_of(curve.type);
  const auto points = written.input<unsigned char>(0);
  const auto scalars = written.input<unsigned char>(1);
  const Bignum order = bignum(order_of(curve.type).words.data(), 32);
  const CurvePoint sum(EC_POINT_new(group.get()), EC_POINT_free);
  const CurvePoint point(EC_POINT_new(group.get()), EC_POINT_free);
  for (std::size_t i = 0; i < written.wanted.shape[0]; ++i) {
    // This fails for a point that is not on the curve.
    EXPECT_EQ(EC_POINT_set_affine_coordinates(
                  group.get(), point.get(), bignum(&points[2 * i * size], size).get(),
                  bignum(&points[(2 * i + 1) * size], size).get(), nullptr),
              1);
    const Bignum scalar = bignum(&scalars[32 * i], 32);
    EXPECT_LT(BN_cmp(scalar.get(), order.get()), 0);
    const CurvePoint term(EC_POINT_new(group.get()), EC_POINT_free);
    EC_POINT_mul(group.get(), term.get(), nullptr, point.get(), scalar.get(), nullptr);
    EC_POINT_add(group.get(), sum.get(), sum.get(), term.get(), nullptr);
  }
  const Bignum x = decimal("0");
  const Bignum y = decimal("0");
  EC_POINT_get_affine_coordinates(group.get(), sum.get(), x.get(), y.get(), nullptr);
  std::vector<unsigned char> output;
  append_bignum(output, x, size);
  append_bignum(output, y, size);
  return output;
}

TEST(Msm, OnlyOpensslsSumPasses) {
  for (const PublishedCurve& curve : published_curves) {
    for (const std::uint32_t points : {1, 2, 77}) {
      const WrittenCase written({"msm", curve.type, {points}, "", points});
      std::vector<unsigned char> output = openssl_msm(curve, written);
      EXPECT_TRUE(written.passes(output)) << name_of(curve.type) << points;
      output.back() ^= 1;
      EXPECT_FALSE(written.passes(output));
    }
  }
}

std::vector<unsigned char> openssl_modmul(const PublishedCurve& curve, const Case& wanted) {
  const std::shared_ptr<BN_CTX> scratch(BN_CTX_new(), BN_CTX_free);
  const Bignum prime = decimal(curve.prime);
  const std::size_t size = bytes_of(curve.type);
  const Bignum divisor = decimal("0");
  BN_set_bit(divisor.get(), 8 * size);
  BN_mod_inverse(divisor.get(), divisor.get(), prime.get(), scratch.get());
  const auto operand = [&](std::uint32_t buffer, std::uint64_t chain) {
    std::vector<std::byte> bytes(size);
    input_of(wanted, layout_of(wanted), buffer).store(chain * size / 4, bytes);
    Bignum number = bignum(bytes.data(), size);
    BN_mask_bits(number.get(), BN_num_bits(prime.get()) - 1);
    return number;
  };
  std::vector<unsigned char> output;
  for (std::uint64_t chain = 0; chain < wanted.shape[0]; ++chain) {
    const Bignum x = operand(0, chain);
    for (std::uint64_t step = 0; step < wanted.shape[1]; ++step) {
      BN_mod_mul(x.get(), x.get(), operand(1, chain).get(), prime.get(), scratch.get());
      BN_mod_mul(x.get(), x.get(), divisor.get(), prime.get(), scratch.get());
    }
    append_bignum(output, x, size);
  }
  return output;
}

TEST(Modmul, OnlyOpensslsProductsPass) {
  for (const PublishedCurve& curve : published_curves) {
    const WrittenCase written({"modmul", curve.type, {20, 5}, "", 9});
    EXPECT_TRUE(written.passes(openssl_modmul(curve, written.wanted)));
    EXPECT_FALSE(written.passes(openssl_modmul(curve, {"modmul", curve.type, {20, 4}, "", 9})));
  }
}

TEST(Modmul, EveryPortableChainIsOpensslsWithOrWithoutWideIntegers) {
  const auto narrow = kit::make_device(kit::make_host_device({}), {"host", "", 16 << 20});
  const auto wide = host_device();
  for (plugin::Device* device : {narrow.get(), wide.get()}) {
    for (const PublishedCurve& curve : published_curves) {
      for (const Shape& shape : {Shape{1, 128}, Shape{333, 1}, Shape{130, 3}}) {
        const Case wanted{"modmul", curve.type, shape, "portable", 4};
        const auto bench = device->open(wanted);
        bench->run(2);
        std::vector<unsigned char> output(layout_of(wanted).output.bytes());
        bench->read(0, std::as_writable_bytes(std::span(output)));
        EXPECT_EQ(output, openssl_modmul(curve, wanted));
      }
    }
  }
}

}  // namespace
}  // namespace sonde::test

#include <gtest/gtest.h>

#include "runtime/context.hpp"
#include "support/cases.hpp"

namespace sonde::cpu {

std::unique_ptr<Family> blocks_family(Context& context);

namespace {

// The core samples chains, so the multipliers are also compared on every one.
std::vector<std::byte> checked_outputs(Context& context) {
  const auto family = blocks_family(context);
  const std::string first = family->offers().at(0).what.implementation;
  std::vector<std::byte> all;
  for (plugin::Offer offer : family->offers()) {
    if (offer.what.implementation != first) continue;
    for (const Shape& shape : {Shape{1, 128}, Shape{17, 2}, Shape{5001, 1}, Shape{1000, 32}}) {
      offer.what.shape = shape;
      offer.what.seed = shape[0];
      EXPECT_NO_THROW(test::run_and_check(*family, offer.what, 2)) << offer.what.implementation;
      const auto bench = family->open(offer.what);
      bench->run(1);
      const std::size_t size = layout_of(offer.what).output.bytes();
      all.resize(all.size() + size);
      bench->read(0, std::span(all).last(size));
    }
  }
  return all;
}

TEST(CpuModmul, EveryMultiplierGivesTheSameRightProducts) {
  Context context(64 << 20);
  const std::vector<std::byte> best = checked_outputs(context);
  ASSERT_FALSE(best.empty());
  context.isa.avx512_ifma = false;
  EXPECT_TRUE(checked_outputs(context) == best);
  context.isa.adx = context.isa.neon = false;
  EXPECT_TRUE(checked_outputs(context) == best);
  EXPECT_EQ(blocks_family(context)->offers().at(0).what.implementation, "scalar");
}

}  // namespace
}  // namespace sonde::cpu

#include <gtest/gtest.h>

#include <random>
#include <sonde/kit/tick_counter.hpp>

namespace sonde::kit {
namespace {

TEST(TickCounter, GivesTheSameTimeForAnyPeriodWidthAndStart) {
  std::mt19937_64 random(1);
  for (const double period : {1.0, 10.0, 52.083332}) {
    for (const std::uint32_t bits : {36, 48, 64}) {
      const std::uint64_t mask = ~0ULL >> (64 - bits);
      const auto ticks = static_cast<std::uint64_t>(0.01e9 / period);
      for (int i = 0; i < 100; ++i) {
        const std::uint64_t start = (0 - random() % (2 * ticks)) & mask;  // Half of them wrap.
        EXPECT_NEAR((TickCounter{bits, period}.seconds(start, (start + ticks) & mask, 0.011)), 0.01,
                    1e-7);
      }
    }
  }
}

TEST(TickCounter, YieldsToTheHostWhenStuckWrongOrLapped) {
  EXPECT_EQ((TickCounter{64, 1}.seconds(5, 5, 0.1)), 0.1);
  EXPECT_EQ((TickCounter{64, 1}.seconds(0, 1'000'000, 0.1)), 0.1);
  EXPECT_EQ((TickCounter{64, 1}.seconds(0, 1'000'000'000, 0.1)), 0.1);
  EXPECT_EQ((TickCounter{20, 1}.seconds(0, 500'000, 0.0016)), 0.0016);
}

}  // namespace
}  // namespace sonde::kit

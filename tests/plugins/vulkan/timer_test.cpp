#include "vulkan/timer.hpp"

#include <random>

#include "fixture.hpp"

namespace sonde::test {
namespace {

using vulkan::Timer;

TEST(VulkanTimer, GivesTheSameTimeForAnyPeriodWidthAndStart) {
  std::mt19937_64 random(1);
  for (const double period : {1.0, 10.0, 52.083332}) {
    for (const std::uint32_t bits : {36, 48, 64}) {
      const std::uint64_t mask = ~0ULL >> (64 - bits);
      const auto ticks = static_cast<std::uint64_t>(0.01e9 / period);
      for (int i = 0; i < 100; ++i) {
        const std::uint64_t start = (0 - random() % (2 * ticks)) & mask;  // Half of them wrap.
        EXPECT_NEAR((Timer{bits, period}.seconds(start, (start + ticks) & mask, 0.011)), 0.01,
                    1e-7);
      }
    }
  }
}

TEST(VulkanTimer, YieldsToTheHostWhenStuckWrongOrLapped) {
  EXPECT_EQ((Timer{64, 1}.seconds(5, 5, 0.1)), 0.1);
  EXPECT_EQ((Timer{64, 1}.seconds(0, 1'000'000, 0.1)), 0.1);
  EXPECT_EQ((Timer{64, 1}.seconds(0, 1'000'000'000, 0.1)), 0.1);
  EXPECT_EQ((Timer{20, 1}.seconds(0, 500'000, 0.0016)), 0.0016);
}

using VulkanClock = VulkanWith<const char*>;

TEST_P(VulkanClock, GivesTheRateOfAnHonestOne) {
  const auto rate_with = [&](const std::string& lines) {
    add_fake_vulkan(sandbox, "timed", lines + "\nrun_on = " + lavapipe_library);
    std::filesystem::remove_all(sandbox.path() / "cache");
    const auto device = bench("compute.f32");
    expect_verified(device, {"compute.f32"});
    return measurement_of(device, "compute.f32").to_number<double>();
  };
  // Wide enough for any load on the machine. The wrong timers are out by a million or more.
  EXPECT_LT(std::abs(std::log10(rate_with(GetParam()) / rate_with(""))), 3);
}

INSTANTIATE_TEST_SUITE_P(Odd, VulkanClock,
                         testing::Values("timestampPeriod = 52.083332\ntimestampValidBits = 36",
                                         "timestampPeriod = 0", "timestampValidBits = 0",
                                         "timer_speed = 0", "timer_speed = 1e6"),
                         [](const auto& row) { return std::to_string(row.index); });

}  // namespace
}  // namespace sonde::test

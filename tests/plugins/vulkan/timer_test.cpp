#include <cmath>

#include "fixture.hpp"

namespace sonde::test {
namespace {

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

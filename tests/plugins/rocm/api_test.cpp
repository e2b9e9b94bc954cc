#include <gmock/gmock.h>

#include "support/sandbox.hpp"

namespace sonde::test {
namespace {

TEST(DeclaredApi, MatchesAmdsHeaders) {
  const std::string program = built("tests/plugins/rocm/describe_hip_");
  ASSERT_TRUE(std::filesystem::exists(program + "vendor")) << "install libamdhip64-dev";
  const Sandbox sandbox;
  const std::string vendor = sandbox.run({program + "vendor"}).out;
  ASSERT_TRUE(contains(vendor, "hipSuccess = 0") && contains(vendor, "HIP 5: at")) << vendor;
  const std::string own = sandbox.run({program + "own"}).out;
  // HIP 5's header lacks the last line's struct.
  EXPECT_EQ(contains(vendor, "HIP 6") ? own : own.substr(0, own.find("HIP 6")), vendor);
}

}  // namespace
}  // namespace sonde::test

#include <gtest/gtest.h>

#include "support/sandbox.hpp"

namespace sonde::test {
namespace {

class DeclaredApi : public testing::TestWithParam<std::string> {};

TEST_P(DeclaredApi, MatchesTheVendorsHeader) {
  const std::string program = built("tests/plugins/cuda/describe_" + GetParam());
  if (!std::filesystem::exists(program + "_vendor")) {
    GTEST_SKIP() << "NVIDIA's header for " << GetParam() << " is not installed";
  }
  const Sandbox sandbox;
  const std::string own = sandbox.run({program + "_own"}).out;
  EXPECT_TRUE(contains(own, "SUCCESS = 0") && contains(own, " bytes at ")) << own;
  EXPECT_EQ(own, sandbox.run({program + "_vendor"}).out);
}

INSTANTIATE_TEST_SUITE_P(Cuda, DeclaredApi, testing::Values("cuda", "nvml", "cublaslt"));

}  // namespace
}  // namespace sonde::test

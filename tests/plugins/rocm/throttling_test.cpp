// The offsets are those of the structs in Linux's kgd_pp_interface.h.
#include "throttling.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "support/sandbox.hpp"

namespace sonde::test {
namespace {

using rocm::throttling_between;

std::string metrics(char format, char content, const std::map<int, std::uint32_t>& words = {}) {
  std::string bytes(264, '\0');
  bytes.replace(0, 4, {8, 1, format, content});
  for (const auto& [offset, word] : words) std::memcpy(&bytes[offset], &word, sizeof word);
  return bytes;
}

TEST(Throttling, StatusBitsNameTheReasonsOfCardsAndApus) {
  EXPECT_EQ(throttling_between("", metrics(1, 3, {{112, 1 << 16}, {116, 1 << 2}})),
            "current limit, thermal");
  EXPECT_EQ(throttling_between("", metrics(2, 2, {{120, 1 << 4}})), "power cap");
  EXPECT_EQ(throttling_between("", metrics(2, 1, {{120, 1 << 4}})), "");
}

TEST(Throttling, OnlyACountThatGrowsIsAReason) {
  struct Row {
    char format, content;
    int power, heat;
  };
  for (const auto [format, content, power, heat] :
       {Row{1, 6, 40, 52}, Row{1, 7, 48, 44}, Row{1, 8, 48, 60}, Row{3, 0, 236, 248}}) {
    const std::string earlier = metrics(format, content, {{power, 70}, {heat, 9}});
    EXPECT_EQ(throttling_between(earlier, earlier), "");
    EXPECT_EQ(throttling_between(earlier, metrics(format, content, {{power, 75}, {heat, 9}})),
              "power cap");
    EXPECT_EQ(throttling_between(earlier, metrics(format, content, {{power, 70}, {heat, 10}})),
              "thermal");
  }
}

TEST(Throttling, UnfilledFieldsShortFilesAndUnknownVersionsGiveNone) {
  EXPECT_EQ(throttling_between("", metrics(1, 3, {{112, ~0U}, {116, ~0U}})), "");
  EXPECT_EQ(throttling_between(metrics(1, 6), metrics(1, 6, {{40, ~0U}})), "");
  EXPECT_EQ(throttling_between(metrics(1, 9), metrics(1, 9, {{48, 5}})), "");
  for (std::size_t size = 0; size < 120; ++size)
    EXPECT_EQ(throttling_between("", metrics(1, 3, {{112, 1}}).substr(0, size)), "");
}

TEST(Throttling, ThrottlingLongAgoIsNotReported) {
  const Sandbox sandbox;
  sandbox.write("gpu_metrics", metrics(1, 7, {{48, 1000}}));
  for (const bool is_busy : {false, true})
    EXPECT_EQ(rocm::read_throttling(sandbox.path() / "gpu_metrics", is_busy), "");
}

}  // namespace
}  // namespace sonde::test

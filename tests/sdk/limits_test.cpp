#include <gmock/gmock.h>

#include <sonde/plugin.hpp>

namespace sonde {
namespace {

auto refuses_with(const char* message) {
  return testing::ThrowsMessage<PluginError>(testing::StrEq(message));
}

TEST(MemoryLimit, IsRefusedInRoundFiguresThatDiffer) {
  EXPECT_THAT([] { plugin::require_memory(256 << 20, 128 << 20); },
              refuses_with("needs 256 MiB of memory, and 128 MiB may be used"));
  EXPECT_THAT([] { plugin::require_memory((128 << 20) + 64, 128 << 20); },
              refuses_with("needs 134217792 B of memory, and 134217728 B may be used"));
}

}  // namespace
}  // namespace sonde

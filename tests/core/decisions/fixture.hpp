#pragma once

#include <sonde/sonde.hpp>

#include "core/fixture.hpp"

namespace sonde::test {

using Words = std::vector<std::string>;
inline constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;

inline Case matmul(Shape shape, std::string implementation = {}) {
  return {"matmul", DataType::f32, std::move(shape), std::move(implementation)};
}

// A host and a card behind a link, each in a backend of its own.
inline std::string fake_host() { return fake_device("chip", "cpu", 1e11, 5e10, 32 * gibibyte); }
inline std::string fake_card(const std::string& key, double rate = 1e13) {
  return fake_device(key, "discrete", rate, 1e12, 8 * gibibyte) +
         "text device.name Card\nceiling transfer.to_device 1e10\nceiling transfer.to_host 1e10\n";
}

class Deciding : public testing::Test {
 protected:
  Registry open(Words backends = {"host", "gpu"}) const {
    return Registry({.plugin_folders = {gpu.path().parent_path()},
                     .backends = std::move(backends),
                     .cache_folder = sandbox.environment.at("SONDE_CACHE_DIR"),
                     .data_folder = sandbox.environment.at("SONDE_DATA_DIR")});
  }
  // The budget is one that a loaded machine cannot spend.
  Outcome select(Words arguments) const {
    if (std::ranges::count(arguments, "--no-measure") == 0)
      arguments.insert(arguments.end(), {"--budget", "100"});
    arguments.insert(arguments.begin(), "select");
    return sandbox.sonde(std::move(arguments));
  }
  void expect_refusal(const Words& arguments, const std::string& message) const {
    const Outcome outcome = sandbox.sonde(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }

  Sandbox sandbox;
  FakePlugin host{sandbox, "host", fake_host()};
  FakePlugin gpu{sandbox, "gpu", fake_card("a")};
};

}  // namespace sonde::test

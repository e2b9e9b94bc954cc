#pragma once

#include <gmock/gmock.h>

#include <boost/json/serialize.hpp>

#include "fakes/metal/fake.hpp"

namespace sonde::test {

// Every test also checks that no rule of Metal's was broken, and that no object was left behind.
class Metal : public testing::Test {
 protected:
  Metal() { sandbox.environment["SONDE_BACKENDS"] = "metal"; }

  void TearDown() override {
    EXPECT_EQ(logged("breach"), 0) << driver_log();
    if (!is_killed) {
      EXPECT_EQ(logged("holding"), logged("clean"));
    }
  }

  void describe(const std::string& description) { use_fake_metal(sandbox, description); }
  boost::json::array devices_of(const std::string& description) {
    describe(description);
    return sandbox.json({"list", "--refresh"}).at("devices").as_array();
  }

  std::string driver_log() const {
    const auto path = sandbox.path() / "mac.txt.log";
    return exists(path) ? read_file(path) : "";
  }
  int logged(const std::string& words) const {
    const std::string log = driver_log();
    int count = 0;
    for (std::size_t at = 0; (at = log.find(words, at)) != std::string::npos; ++at) ++count;
    return count;
  }

  Sandbox sandbox;
  bool is_killed = false;
};

}  // namespace sonde::test

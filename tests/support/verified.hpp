// Expects the command to measure a device and find its outputs right.
#pragma once

#include <gtest/gtest.h>

#include "support/sandbox.hpp"

namespace sonde::test {

// Runs `sonde bench ARGUMENTS` for one device. Nothing may fail, and each ceiling must be there.
inline void expect_ceilings_verify(const Sandbox& sandbox, std::vector<std::string> arguments,
                                   const std::vector<std::string>& ceilings) {
  arguments.insert(arguments.begin(), {"bench", "--timeout", "120"});
  const boost::json::value device = sandbox.json(arguments).at("devices").at(0);
  EXPECT_EQ(device.at("failures"), boost::json::object());
  for (const std::string& name : ceilings) {
    ASSERT_NE(measurement_of(device, name), nullptr) << name;
    EXPECT_EQ(device.at("measurements").at(name).at("verified"), true) << name;
  }
}

// On the first device that the sandbox's backends list.
inline void expect_operation_verifies(const Sandbox& sandbox, const std::string& operation,
                                      const std::string& type, const std::string& shape) {
  const boost::json::value result =
      sandbox.json({"compare", "--op", operation, "--dtype", type, "--shape", shape})
          .at("results")
          .at(0);
  ASSERT_FALSE(result.as_object().contains("error")) << result;
  EXPECT_EQ(result.at("verified"), true) << operation;
}

}  // namespace sonde::test

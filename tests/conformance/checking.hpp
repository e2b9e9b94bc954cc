#pragma once

#include "core/fixture.hpp"

namespace sonde::test {

// Fails the test unless the plugin passes, and gives the command's answer.
inline value expect_conformance(const Sandbox& sandbox, const std::string& file,
                                std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"plugin", "check", file, "--json", "--timeout", "120"});
  const Outcome outcome = sandbox.sonde(options);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  return outcome.json();
}

}  // namespace sonde::test

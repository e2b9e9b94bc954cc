#pragma once

#include "core/fixture.hpp"

namespace sonde::test {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

inline std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  EXPECT_THAT(text, HasSubstr(old));
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size()))
    text.replace(at, old.size(), fresh);
  return text;
}

// Gives the file's path.
inline std::string export_to(const Sandbox& sandbox, const std::string& name) {
  const Outcome exported = sandbox.sonde({"export"});
  EXPECT_EQ(exported.status, 0) << exported.err;
  return sandbox.write(name, exported.out);
}

}  // namespace sonde::test

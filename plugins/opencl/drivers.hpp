// The drivers that the loader would use, found without loading any.
#pragma once

#include <sonde/plugin.hpp>
#include <string>
#include <vector>

namespace sonde::opencl {

struct Driver {
  std::string name;  // The path of its .icd file or, if it has none, its library.
  std::string library;
  std::vector<std::string> environment;  // Under which the loader uses no other driver.
};

// Also names what the answer depends on.
std::vector<Driver> find_drivers(plugin::Report& report);

}  // namespace sonde::opencl

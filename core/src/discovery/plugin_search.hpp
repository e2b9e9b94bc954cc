#pragma once

#include "discovery/channel.hpp"

namespace sonde {

struct Candidate {
  PluginSource source;
  std::string stem = {};  // The file's name, less "lib", "sonde-" and ".so": usually its backend's.
  std::string stamp = {};  // Changes when the file does, or a library that it may bring.
  std::string refusal = {};
};

// Whether it is a library that some plugin brought, and no backend. This reads the file.
bool is_library(const Candidate& candidate);

// The plugins in the order in which they win, without loading any.
std::vector<Candidate> find_plugins(const Settings& settings);

}  // namespace sonde

#pragma once

#include "discovery/channel.hpp"

namespace sonde {

bool is_wanted(const Settings& settings, const std::string& backend);

// Loads and probes one plugin, each of its parts in a worker of its own, within one deadline.
// A plugin whose backend is not wanted is only asked its name.
PluginAnswer probe_plugin(const Settings& settings, const PluginSource& source);

}  // namespace sonde

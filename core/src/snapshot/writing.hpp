#pragma once

#include <sonde/snapshot.hpp>

#include "model/json.hpp"

namespace sonde {

json::value to_json(const Snapshot& snapshot);

// With ~ for each of `homes`, and <user> for the name in any other home folder's path.
std::string without_homes(std::string text, const std::vector<std::string>& homes);
// The same for all its text. Of a plugin's path, only the file's name is kept.
void hide_homes(Snapshot& snapshot, const std::vector<std::string>& homes);

}  // namespace sonde

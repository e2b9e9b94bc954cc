// Home folders' paths in text that may be published.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sonde {

// Where each user's name starts and ends in paths such as /home/NAME, in order. Anyone's counts: a
// driver may have been built or installed in any home.
std::vector<std::pair<std::size_t, std::size_t>> home_owners_in(std::string_view text);

// With ~ for each of `homes`, and <user> for the name in any other home folder's path.
std::string without_homes(std::string text, const std::vector<std::string>& homes);

}  // namespace sonde

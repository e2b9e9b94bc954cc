// The libraries that a device's offers and timings came from.
#pragma once

#include <algorithm>

#include "model/json.hpp"
#include "platform/files.hpp"

namespace sonde {

// Size and modification time, which identical machines that share a cache agree on.
inline std::string edition_of(const std::string& library) {
  const platform::FileInfo about = platform::file_info(library).value_or(platform::FileInfo{});
  return std::to_string(about.bytes) + ":" + std::to_string(about.modified);
}

inline bool are_unchanged(const json::object& editions) {
  return std::ranges::all_of(editions, [](const json::key_value_pair& library) {
    return edition_of(library.key()) == string_from(library.value());
  });
}

}  // namespace sonde

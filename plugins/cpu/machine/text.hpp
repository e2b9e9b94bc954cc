// Reading the kernel's small text files.
#pragma once

#include <algorithm>
#include <filesystem>
#include <sonde/probing.hpp>
#include <string>
#include <vector>

namespace sonde::cpu {

// Empty if it cannot be read.
inline std::string text_at(const std::string& path) { return plugin::read_text(path).value_or(""); }

inline std::optional<std::int64_t> integer_at(const std::string& path) {
  return plugin::parse_integer(text_at(path));
}

// Without the empty pieces.
inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find(separator, begin), text.size());
    if (end > begin) pieces.push_back(text.substr(begin, end - begin));
  }
  return pieces;
}

// The paths of a folder's entries, in no order. None if it cannot be read.
inline std::vector<std::string> entries_of(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    paths.push_back(entry.path());
  }
  return paths;
}

}  // namespace sonde::cpu

// For plugins whose driver compiles the kernels' text.
#pragma once

#include <sonde/kit/kernels.hpp>
#include <string>

namespace sonde::kit {

// A file with what it includes in quotes spliced in, since a driver cannot see embedded files.
inline std::string spliced_source(std::span<const EmbeddedFile> files, std::string_view name) {
  constexpr std::string_view include = "#include \"";
  std::string text;
  for (std::string_view rest = find_embedded(files, name); !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + (line.size() < rest.size() ? 1 : 0));
    if (line.starts_with(include)) {
      line.remove_prefix(include.size());
      text += spliced_source(files, line.substr(0, line.find('"')));
    } else {
      text.append(line).push_back('\n');
    }
  }
  return text;
}

}  // namespace sonde::kit

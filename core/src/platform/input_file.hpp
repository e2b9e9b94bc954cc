// A file that the user named, where "-" is standard input.
#pragma once

#include <sonde/model.hpp>
#include <system_error>

#include "platform/files.hpp"

namespace sonde {

// Nothing, with errno set, if it cannot be read.
inline std::optional<std::string> read_named_file(const std::string& path) {
  // One byte past what the parsers take, so that they refuse a larger file.
  return platform::read_input(path == "-" ? "/dev/stdin" : path, (std::size_t{256} << 20) + 1);
}

// Throws InputError, with the file's name.
template <class Parse>
auto parse_file(const std::string& path, Parse parse) {
  const std::optional<std::string> text = read_named_file(path);
  if (!text)
    throw InputError("cannot read " + path + ": " + std::generic_category().message(errno));
  try {
    return parse(*text);
  } catch (const InputError& error) {
    throw InputError((path == "-" ? "standard input" : path) + ": " + error.what());
  }
}

}  // namespace sonde

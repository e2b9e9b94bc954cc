// The manual page and the shells' completions, all written from the parser's own definitions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sonde::cli {

struct Parameter {
  std::string name;   // "--dtype", or "device" for one that is known by its place.
  std::string value;  // "TYPE". Empty for a flag.
  std::string help;
  std::vector<std::string> choices;
  bool required = false;
  bool repeats = false;

  bool is_option() const { return name.starts_with('-'); }
  bool operator==(const Parameter&) const = default;
};

struct Usage {
  std::string path;  // "sonde cache clear"
  std::string name;  // "clear"
  std::string parent;
  std::string help;
  std::vector<Parameter> parameters;
};

// `sonde` itself, and then each command before those inside it.
using Outline = std::vector<Usage>;

std::string manual_page(const Outline& outline);
std::string completion(std::string_view shell, const Outline& outline);

}  // namespace sonde::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace sonde::platform {

// What a shared library exports, read without loading it. Nothing if the file does not say.
std::optional<std::vector<std::string>> exported_symbols(const std::string& path);

}  // namespace sonde::platform

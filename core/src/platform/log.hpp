#pragma once

#include <functional>
#include <string_view>

namespace sonde::platform {

using LogSink = std::function<void(int level, std::string_view message)>;

// Writes messages of `level` (debug, info or warning) and above to standard error, from any thread.
// Empty for no level or "off".
LogSink standard_error_log(std::string_view level);

}  // namespace sonde::platform

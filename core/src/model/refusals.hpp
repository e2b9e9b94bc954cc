#pragma once

namespace sonde {

// The refusal of a file that some plugin brought. It is listed, but is no backend and no fault.
inline constexpr const char* library_refusal = "it is a library: it has no sonde_plugin_entry";

// The failed backend whose problems are the files of recorded data that cannot be read.
inline constexpr const char* recorded_backend = "recorded";

}  // namespace sonde

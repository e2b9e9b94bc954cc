#pragma once

namespace sonde {

// The refusal of a file that some plugin brought. It is listed, but is no backend and no fault.
inline constexpr const char* library_refusal = "it is a library: it has no sonde_plugin_entry";

}  // namespace sonde

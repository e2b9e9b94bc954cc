#pragma once

#include <sonde/plugin.hpp>

namespace sonde::cpu {

// All of a machine's processors are one device.
inline constexpr const char* device_key = "cpu";

void report_device(plugin::Report& report);
void report_status(plugin::Report& report);

}  // namespace sonde::cpu

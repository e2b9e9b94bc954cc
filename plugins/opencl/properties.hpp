#pragma once

#include "devices.hpp"

namespace sonde::opencl {

void report_properties(plugin::Report& report, const Device& device);
void report_status(plugin::Report& report, const Device& device);

}  // namespace sonde::opencl

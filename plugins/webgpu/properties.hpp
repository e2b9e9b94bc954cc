#pragma once

#include "adapters.hpp"

namespace sonde::webgpu {

// Reports each adapter as a device.
void report_adapters(plugin::Report& report, const std::vector<Adapter>& adapters);

}  // namespace sonde::webgpu

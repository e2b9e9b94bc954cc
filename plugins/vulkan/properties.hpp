#pragma once

#include <sonde/plugin.hpp>

#include "adapter.hpp"

namespace sonde::vulkan {

// Starts the device in the report, and sets all its properties.
void report_adapter(plugin::Report& report, const Adapter& adapter);

}  // namespace sonde::vulkan

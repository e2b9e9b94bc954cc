#pragma once

#include <sonde/model.hpp>

namespace sonde {

// Sets each device's `physical`, so that the routes to one chip share it.
void match_physical_devices(std::vector<Device>& devices);

}  // namespace sonde

#pragma once

#include <sonde/plugin.hpp>

namespace sonde::cpu {

void report_device(plugin::Report& report);

}  // namespace sonde::cpu

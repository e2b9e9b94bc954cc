#pragma once

#include "gpus.hpp"

namespace sonde::metal {

// These need a pool.
void report_gpus(plugin::Report& report, const std::vector<Gpu>& gpus);
void report_status(plugin::Report& report, const Gpu& gpu);

}  // namespace sonde::metal

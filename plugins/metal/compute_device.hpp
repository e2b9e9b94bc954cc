#pragma once

#include <sonde/kit/compute_device.hpp>

#include "gpus.hpp"

namespace sonde::metal {

// Needs a pool. The device that it gives makes its own.
std::unique_ptr<kit::ComputeDevice> open_compute_device(const Gpu& gpu);

}  // namespace sonde::metal

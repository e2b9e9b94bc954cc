#pragma once

#include <sonde/kit/compute_device.hpp>

namespace sonde::opencl {

std::unique_ptr<kit::ComputeDevice> open_compute_device(const plugin::DeviceOptions& options);

}  // namespace sonde::opencl

#pragma once

#include <sonde/kit/compute_device.hpp>

namespace sonde::webgpu {

std::unique_ptr<kit::ComputeDevice> open_compute_device(const plugin::DeviceOptions& options);

}  // namespace sonde::webgpu

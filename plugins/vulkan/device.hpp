#pragma once

#include <memory>
#include <sonde/plugin.hpp>

namespace sonde::vulkan {

std::unique_ptr<plugin::Device> open_device(const plugin::DeviceOptions& options);

}  // namespace sonde::vulkan

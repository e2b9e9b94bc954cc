#pragma once

#include "context.hpp"

namespace sonde::levelzero {

std::unique_ptr<plugin::Device> open_device(const plugin::DeviceOptions& options);

// The matrix.* ceilings.
std::unique_ptr<kit::OwnCases> matrix_cases(const Device& device);

}  // namespace sonde::levelzero

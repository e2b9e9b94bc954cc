#pragma once

#include <sonde/kit/compute_device.hpp>

#include "gpus.hpp"

namespace sonde::metal {

// The matrix.* ceilings, on simdgroup_matrix. Needs a pool.
std::unique_ptr<kit::OwnCases> matrix_cases(const Gpu& gpu, const kit::Traits& traits);

}  // namespace sonde::metal

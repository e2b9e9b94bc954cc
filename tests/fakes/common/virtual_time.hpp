// How long a portable kernel takes on a fake card.
#pragma once

#include <algorithm>
#include <sonde/kit/compute_device.hpp>

namespace sonde::fake {

// Far slower than a real card, so that a few launches make a sample.
inline double virtual_seconds(const kit::KernelInfo& kernel, const kit::Parameters& parameters) {
  constexpr std::array looping{"ceilings/chains.h", "ceilings/read_sum.h", "ceilings/shared_read.h",
                               "ceilings/growth.h", "ceilings/mixed.h",    "ceilings/atomic.h"};
  double seconds = 250e-6;
  if (kernel.name.ends_with("chase")) seconds = 20e-6 * parameters[0];
  if (std::ranges::count(looping, kernel.file) > 0) seconds = 1e-3 * parameters[0];
  return seconds;
}

}  // namespace sonde::fake

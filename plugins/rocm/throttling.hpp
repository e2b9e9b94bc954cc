// Why a card is slowed, from amdgpu's gpu_metrics file. Each answer is empty if it is not, or if
// the file's version does not say.
#pragma once

#include <string>

namespace sonde::rocm {

// Some cards only count the time spent throttled, so a busy one is read twice, a moment apart.
std::string read_throttling(const std::string& path, bool is_busy);

// From two readings of the file.
std::string throttling_between(std::string_view earlier, std::string_view later);

}  // namespace sonde::rocm

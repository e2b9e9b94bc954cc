#pragma once

#include <cstdint>
#include <memory>
#include <sonde/plugin.hpp>

namespace sonde::cpu {

// The CPU, with the cases of every family in this build.
std::unique_ptr<plugin::Device> open_device(std::uint64_t memory_bytes);

}  // namespace sonde::cpu

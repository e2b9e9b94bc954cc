// Which of a device's heaps are its memory.
#pragma once

#include <sonde/plugin.hpp>

#include "adapter.hpp"

namespace sonde::vulkan {

void report_memory(plugin::Report& report, const Adapter& adapter);
// What this process could allocate now. Nothing without VK_EXT_memory_budget.
std::optional<std::uint64_t> free_bytes(const Adapter& adapter);

}  // namespace sonde::vulkan

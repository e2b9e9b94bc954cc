// Which kernels this processor can run. Another architecture adds a file that defines kernel_sets.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ceilings/kernels/kernels.hpp"
#include "machine/isa.hpp"

namespace sonde::cpu {

struct KernelSet {
  std::string_view name;
  std::span<const ChainKernel> chains = {};
  const TileKernel* tile = nullptr;
  const MemoryKernels* memory = nullptr;
};

// The fastest first. The last one has memory kernels.
std::vector<KernelSet> kernel_sets(const Isa& isa);

}  // namespace sonde::cpu

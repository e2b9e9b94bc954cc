// Which kernels this processor can run. Each architecture has a folder, with a file for each
// instruction set and a sets.cpp that lists them.
#pragma once

#include <initializer_list>
#include <vector>

#include "ceilings/kernels/kernels.hpp"
#include "machine/isa.hpp"

namespace sonde::cpu {

// The fastest first. One of them has memory kernels.
std::vector<KernelSet> kernel_sets(const Isa& isa);

// `make` is compiled for its instruction set, so it is called only if that is allowed.
struct SetRow {
  bool allowed;
  KernelSet (*make)();
};

inline std::vector<KernelSet> allowed_sets(std::initializer_list<SetRow> rows) {
  std::vector<KernelSet> sets;
  for (const auto& [allowed, make] : rows) {
    if (allowed) sets.push_back(make());
  }
  return sets;
}

}  // namespace sonde::cpu

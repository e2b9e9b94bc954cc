// Benches with Sonde's buffers and rotation, whose step is a library's own call.
#pragma once

#include "runtime/operation_bench.hpp"

namespace sonde::peers {

std::unique_ptr<plugin::Bench> open_onednn(cpu::Context& context, const Case& wanted);
std::unique_ptr<plugin::Bench> open_openblas(cpu::Context& context, const Case& wanted);

// OpenBLAS picks its kernels as it loads, and older ones for a processor that it does not know.
// Starts this program again with the best named, whatever the environment had.
void restart_for_best_openblas(char** arguments);

}  // namespace sonde::peers

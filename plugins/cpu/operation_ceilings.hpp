// The ceilings that are an operation in a large shape.
#pragma once

#include "runtime/context.hpp"

namespace sonde::cpu {

// gemm.TYPE and crypto.sha256, by each implementation among `offers`.
std::vector<plugin::Offer> operation_ceilings(const Context& context,
                                              std::span<const plugin::Offer> offers);

}  // namespace sonde::cpu

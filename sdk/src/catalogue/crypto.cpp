#include "catalogue.hpp"

namespace sonde::catalogue {
namespace {

// Message i is bytes i * BYTES onward of the input; the output is each one's 32-byte digest.
Layout sha256_layout(DataType type, const Shape& shape) {
  constexpr int operations_per_block = 2296;  // 32-bit additions, shifts, rotations and logic.
  Layout layout{.inputs = {{type, shape[0] * shape[1]}},
                .output = {type, shape[0] * 32},
                .operations = work(shape[0], (shape[1] + 8) / 64 + 1, operations_per_block)};
  layout.bytes = work(layout.footprint());
  return layout;
}

}  // namespace

std::vector<Operation> crypto_operations() {
  using enum DataType;
  return {
      {"sha256",
       "crypto",
       "MESSAGESxBYTES",
       {16384, 256},
       {u8},
       Unit::bytes,
       sha256_layout,
       "compute.i32"},
  };
}

}  // namespace sonde::catalogue

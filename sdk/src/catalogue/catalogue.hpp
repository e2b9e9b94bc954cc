// The catalogue's rows, one function for each family.
#pragma once

#include <sonde/operations.hpp>
#include <vector>

namespace sonde::catalogue {

std::vector<Operation> ml_operations();
std::vector<Operation> crypto_operations();
std::vector<Operation> dex_operations();
std::vector<Operation> zk_operations();
std::vector<Operation> signature_operations();
std::vector<Operation> fhe_operations();
std::vector<Operation> lattice_operations();
std::vector<Operation> block_operations();
std::vector<Operation> ceiling_workloads();

// The product of the numbers, as a count of work.
template <class... Numbers>
double work(Numbers... numbers) {
  return (static_cast<double>(numbers) * ...);
}

// In one permutation.
inline constexpr int keccak_operations = 24 * 155 * 2;

inline constexpr std::string_view integer_bound = "compute.i32";

inline BufferLayout written_bytes(std::uint64_t count) {
  return {DataType::u8, count, Fill::written};
}

inline Layout moving_each_byte_once(Layout layout) {
  layout.bytes = work(layout.footprint());
  return layout;
}

// For one that touches each buffer once. layout_of gives an operation that has a BlockWork its
// count.
inline Layout counted_layout(std::vector<BufferLayout> inputs, BufferLayout output,
                             double operations = 0) {
  return moving_each_byte_once({std::move(inputs), output, operations});
}

}  // namespace sonde::catalogue

#include <algorithm>
#include <sonde/block_work.hpp>
#include <sonde/operations.hpp>
#include <stdexcept>

#include "catalogue.hpp"

namespace sonde {
namespace {

std::vector<Operation> whole_catalogue() {
  std::vector<Operation> all;
  for (const auto family :
       {catalogue::ml_operations, catalogue::crypto_operations, catalogue::signature_operations,
        catalogue::zk_operations, catalogue::fhe_operations, catalogue::lattice_operations,
        catalogue::dex_operations, catalogue::block_operations, catalogue::ceiling_workloads}) {
    std::ranges::move(family(), std::back_inserter(all));
  }
  return all;
}

void check_type(const Operation& operation, DataType type) {
  if (std::ranges::find(operation.types, type) != operation.types.end()) return;
  std::string choices;
  for (const DataType choice : operation.types) {
    choices.append(choices.empty() ? "" : ", ").append(name_of(choice));
  }
  throw std::invalid_argument(std::string(operation.name) + " has no type " +
                              std::string(name_of(type)) + "; choose from " + choices);
}

void check_shape(const Operation& operation, const Shape& shape) {
  const auto rank = static_cast<std::size_t>(std::ranges::count(operation.dimensions, 'x') + 1);
  if (shape.size() != rank || std::ranges::count(shape, 0U) > 0) {
    throw std::invalid_argument("the shape of " + std::string(operation.name) + " is " +
                                std::string(operation.dimensions) + ", each 1 or more");
  }
  double product = 1;
  for (const std::uint64_t dimension : shape) product *= static_cast<double>(dimension);
  if (product >= 0x1p52) {
    throw std::invalid_argument("the shape is too large: its product must be below 2^52");
  }
}

}  // namespace

std::uint64_t Layout::footprint() const {
  std::uint64_t total = output.bytes();
  for (const BufferLayout& input : inputs) total += input.bytes();
  return total;
}

std::span<const Operation> operations() {
  static const std::vector<Operation> all = whole_catalogue();
  return all;
}

const Operation* find_operation(std::string_view name) {
  const auto found = std::ranges::find(operations(), name, &Operation::name);
  return found == operations().end() ? nullptr : &*found;
}

Layout layout_of(const Case& wanted) {
  const Operation* operation = find_operation(wanted.operation);
  if (operation == nullptr)
    throw std::invalid_argument("no operation is named " + wanted.operation);
  check_type(*operation, wanted.type);
  check_shape(*operation, wanted.shape);
  Layout layout = operation->layout(wanted.type, wanted.shape);
  if (has_block_work(wanted.operation)) layout.operations = block_work(wanted).operations();
  return layout;
}

std::uint32_t rotation_sets(const Layout& layout, std::uint64_t last_cache_bytes,
                            std::uint64_t memory_bytes) {
  const std::uint64_t footprint = layout.footprint();
  if (footprint * 2 <= last_cache_bytes) return 1;
  const std::uint64_t wanted = (3 * last_cache_bytes + footprint - 1) / footprint;
  return static_cast<std::uint32_t>(
      std::max<std::uint64_t>(1, std::min(wanted, memory_bytes / footprint)));
}

}  // namespace sonde

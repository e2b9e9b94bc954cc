#include "model/query.hpp"

#include <algorithm>

namespace sonde {
namespace {

Work work_in(const Layout& layout) {
  return {layout.operations, layout.bytes, layout.pieces, layout.product, layout.padding_share};
}

// Whether the case fits the catalogue's operation. A shapeless case that names an implementation is
// taken as a host's own, since a host names one for all that it records.
bool has_form_of(const Operation& operation, const Case& what) {
  if (std::ranges::count(operation.types, what.type) == 0) return false;
  if (what.shape.empty()) return what.implementation.empty();
  const auto rank = static_cast<std::size_t>(std::ranges::count(operation.dimensions, 'x') + 1);
  if (operation.has_any_rank || what.shape.size() != rank) return operation.has_any_rank;
  try {
    layout_of(what);
    return true;
  } catch (const std::invalid_argument&) {
    return !what.with.empty();
  }
}

void count_own(Query& query) {
  const Case& what = query.what;
  query.work = {1};
  for (const std::uint64_t size : what.shape) query.work.operations *= static_cast<double>(size);
  if (!(query.work.operations > 0 && query.work.operations < 1e30))
    throw InputError("a shape's sizes are 1 or more, and their product is below 1e30");
  query.sizes = what.shape;
  query.form = std::to_string(what.shape.size());
  for (const auto& [name, value] : what.with) {
    if (!is_plain_name(name) || what.with.size() > 16 || value > std::uint64_t{1} << 53)
      throw InputError(
          "a case has up to 16 attributes, each named by 1 to 32 of a-z, 0-9 and '_', and from 0 "
          "to 2^53");
    if (name == cold_attribute) continue;
    query.sizes.push_back(value);
    query.form.append(" ").append(name);
  }
}

}  // namespace

Work work_of(const Case& what) { return Query(what).work; }

double items_in(const Case& what) {
  const Operation* operation = catalogued(what);
  if (operation == nullptr || operation->items.name.empty()) return 0;
  double items = 1;
  for (std::size_t i = 0; i < operation->items.dimensions; ++i)
    items *= static_cast<double>(what.shape.at(i));
  return items;
}

const Operation* catalogued(const Case& what) {
  const Operation* operation = is_own(what.type) ? nullptr : find_operation(what.operation);
  return operation == nullptr || !operation->is_recent || has_form_of(*operation, what) ? operation
                                                                                        : nullptr;
}

bool is_cold(const Case& what) {
  const auto found = what.with.find(cold_attribute);
  return found != what.with.end() && found->second != 0;
}

Case stored_form(Case what) {
  return catalogued(what) != nullptr && !what.shape.empty() ? plain_case(std::move(what)) : what;
}

Query::Query(const Case& wanted) : what(wanted), operation(catalogued(wanted)) {
  // In a host's own type, an operation keeps its sizes, and its counts are in proportion to those
  // of its default type.
  const Operation* counted = is_own(what.type) ? find_operation(what.operation) : operation;
  if (counted == nullptr) {
    count_own(*this);
    return;
  }
  try {
    sizes = what.shape.empty()
                ? sizes_of({what.operation, what.type, counted->default_shape, {}, 0, what.with})
                : sizes_of(what);
    const DataType type = operation != nullptr ? what.type : counted->types.front();
    // A case with no shape is counted without its attributes, which may not suit the default shape.
    const Layout layout = what.shape.empty()
                              ? layout_of({what.operation, type, counted->default_shape})
                              : layout_of(*counted, type, sizes);
    work = work_in(layout);
    const std::uint64_t bits = info(type).bits;
    work.is_ragged = bits < 32 && (work.product.n | work.product.k) * bits % 128 != 0;
    if (operation == nullptr || what.shape.empty()) return;
    footprint = layout.footprint();
    kept_bytes = layout.kept_bytes;
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
}

}  // namespace sonde

#include "deciding.hpp"

#include <algorithm>

#include "model/refusals.hpp"

namespace sonde::cli {
namespace {

constexpr double usual_budget_seconds = 3;

// Throws if the name is in no record that can be read, and some cannot be.
bool is_recorded(Registry& registry, const std::string& operation) {
  const auto machine = registry.machine();
  const auto is_of_it = [&](const Record& record) { return record.what.operation == operation; };
  std::exception_ptr unread;
  for (const Device& device : machine->devices) {
    try {
      if (std::ranges::any_of(registry.records(device.key), is_of_it)) return true;
    } catch (const std::runtime_error&) {
      unread = std::current_exception();
    }
  }
  if (unread) std::rethrow_exception(unread);
  return false;
}

}  // namespace

double budget_of(const Arguments& arguments) {
  return arguments.no_measure ? 0 : arguments.budget.value_or(usual_budget_seconds);
}

void require_known(Registry& registry, const std::string& operation) {
  if (find_operation(operation) == nullptr && !is_recorded(registry, operation))
    parse_case(operation);  // Throws, with the choices.
}

Case typed_case(const Call& call, const std::string& operation) {
  const Arguments& arguments = call.arguments;
  const std::string name = operation_name(operation);
  Case what{name, arguments.type.empty() ? DataType::f32 : parse_type(arguments.type),
            arguments.shape.empty() ? Shape() : parse_shape(arguments.shape)};
  if (find_operation(name) != nullptr || !is_recorded(call.registry, name))
    what = parse_case(operation, arguments.type, arguments.shape);
  what.implementation = arguments.implementation;
  return what;
}

void remark_on_unread_records(const Call& call) {
  const auto machine = call.registry.machine();
  for (const Backend& backend : machine->backends) {
    if (backend.name != recorded_backend) continue;
    for (const std::string& problem : backend.problems) call.remarks.line("sonde: " + problem);
  }
}

std::string best_device(Registry& registry) {
  const Selection best = registry.select();
  if (best.selected.empty()) throw std::runtime_error(best.reason);
  return best.selected.front();
}

}  // namespace sonde::cli

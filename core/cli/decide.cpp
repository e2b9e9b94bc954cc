// The commands that predict and choose, and the one that adds a host's timings.
#include <algorithm>
#include <set>
#include <sonde/units.hpp>

#include "commands.hpp"
#include "model/refusals.hpp"
#include "model/text.hpp"
#include "report/advice_report.hpp"
#include "report/decision_report.hpp"
#include "report/machine_text.hpp"
#include "snapshot/input_file.hpp"

namespace sonde::cli {
namespace {

constexpr double usual_budget_seconds = 3;

double budget_of(const Arguments& arguments) {
  return arguments.no_measure ? 0 : arguments.budget.value_or(usual_budget_seconds);
}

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

// A name that is neither in the catalogue nor in any record is a typing mistake.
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

Job job_of(const Call& call) {
  const Arguments& arguments = call.arguments;
  Job job = arguments.file.empty() ? Job() : parse_file(arguments.file, parse_job);
  for (Step& step : job.steps) {
    require_known(call.registry, step.what.operation);
    if (!arguments.implementation.empty()) step.what.implementation = arguments.implementation;
  }
  if (!arguments.shape.empty() && arguments.operations.size() != 1)
    throw InputError("--shape goes with one --op; for several, write a --job file");
  for (const std::string& operation : arguments.operations) {
    job.steps.push_back({typed_case(call, operation)});
    if (arguments.shape.empty()) job.steps.back().what.shape.clear();
  }
  if (!arguments.implementation.empty() && job.steps.empty())
    throw InputError("--implementation needs an operation, from --op or --job");
  if (!arguments.memory.empty()) job.memory_bytes = parse_size(arguments.memory);
  if (!arguments.transfer) return job;
  const auto has_buffers = [](const Step& step) {
    return !step.what.shape.empty() && find_operation(step.what.operation) != nullptr;
  };
  if (job.steps.empty() || !std::ranges::all_of(job.steps, has_buffers))
    throw InputError("--transfer needs operations of the catalogue, with shapes");
  for (const Step& step : job.steps) {
    const Layout layout = layout_of(step.what);
    job.bytes_to_device += layout.footprint() - layout.output.bytes();
    job.bytes_to_host += layout.output.bytes();
  }
  return job;
}

// A kind or a backend as it is, and a device as its key.
std::string preference_named(const Machine& machine, const std::string& typed) {
  std::set<std::string> groups{"discrete", "integrated", "virtual", "accelerator", "cpu"};
  for (const Backend& backend : machine.backends) groups.insert(backend.name);
  for (const Device& device : machine.devices) groups.insert(device.backend);
  if (groups.contains(lower_case(typed))) return lower_case(typed);
  try {
    return machine.device(typed).key;
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + "; or a kind or backend: " + join(groups, ", "));
  }
}

Constraints constraints_of(const Call& call) {
  const Arguments& arguments = call.arguments;
  Constraints constraints = arguments.constraints;
  if (arguments.operations.empty() && !arguments.type.empty())
    constraints.types = {parse_type(arguments.type)};
  if (arguments.format == "torch") constraints.properties = {SONDE_KEY_TORCH};
  const auto machine = call.registry.machine();
  for (std::string& name : constraints.prefer) name = preference_named(*machine, name);
  constraints.budget_seconds = budget_of(arguments);
  constraints.live = true;  // Or it could name a card that another process owns.
  return constraints;
}

void write_selected(const Call& call, const Selection& selection) {
  const Arguments& arguments = call.arguments;
  const auto machine = call.registry.machine();
  if (arguments.format == "env") return write_visibility(call.page, *machine, selection.selected);
  for (const std::string& id : selection.selected) {
    const Selection::Ranked& ranked =
        *std::ranges::find(selection.ranking, id, &Selection::Ranked::id);
    const std::string name = arguments.format == "torch"
                                 ? std::string(machine->device(id).properties.text(SONDE_KEY_TORCH))
                                 : id;
    call.page.line(arguments.constraints.split ? name + " " + std::to_string(ranked.placed_bytes)
                                               : name);
    if (!ranked.missing.empty())
      call.remarks.line("sonde: " + id + " cannot run " + join(ranked.missing, ", "));
  }
}

std::string why_unpredicted(Registry& registry, const Device& device, const Case& what) {
  if (find_operation(what.operation) == nullptr || !what.implementation.empty()) {
    return "it has no timings of " + what.operation + " in " + std::string(name_of(what.type)) +
           (what.implementation.empty() ? "" : " by " + what.implementation);
  }
  const Support support = registry.support({what}, {device.key}).front().devices.front().second;
  if (support.level == Level::unsupported) return "unsupported: " + support.reason;
  return "too little has been measured: run sonde ops " + device.id() + " --measure --dtype " +
         std::string(name_of(what.type));
}

// Its time is still worth knowing to someone who will run it in pieces.
void remark_on_the_largest(const Call& call, const Device& device, const std::vector<Case>& cases) {
  const Case* largest = nullptr;
  std::uint64_t bytes = 0;
  for (const Case& what : cases) {
    if (find_operation(what.operation) == nullptr) continue;
    const std::uint64_t footprint = layout_of(what).footprint();
    if (footprint > bytes) std::tie(largest, bytes) = std::pair(&what, footprint);
  }
  const auto total = device.properties.count(SONDE_KEY_MEMORY_TOTAL);
  if (largest == nullptr || !total || bytes <= *total) return;
  call.remarks.line("sonde: " + to_string(*largest) + " needs " + format_bytes(bytes) +
                    " of memory, and " + device.id() + " has " + format_bytes(*total));
}

// Their devices may have been the better choice.
void remark_on_failed_backends(const Call& call) {
  const auto machine = call.registry.machine();
  for (const Backend& backend : machine->backends) {
    if (backend.state != State::failed || backend.name == recorded_backend) continue;
    call.remarks.line("sonde: " + backend.name + " failed, so its devices were not considered: " +
                      join(backend.problems, "; "));
  }
}

}  // namespace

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

int predict(const Call& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.file.empty() == arguments.operation.empty())
    throw InputError("predict needs either --op or --cases");
  std::vector<Case> cases = arguments.file.empty()
                                ? std::vector{typed_case(call, arguments.operation)}
                                : parse_file(arguments.file, parse_cases);
  std::set<std::string> operations;
  for (Case& what : cases) {
    if (operations.insert(what.operation).second) require_known(call.registry, what.operation);
    if (!arguments.implementation.empty()) what.implementation = arguments.implementation;
  }
  const auto machine = call.registry.machine();
  const Device& device = machine->device(arguments.devices.front());
  if (budget_of(arguments) > 0) call.registry.calibrate(device.key, cases, budget_of(arguments));
  Predictions predictions;
  predictions.reserve(cases.size());
  std::map<std::tuple<std::string, DataType, std::string>, std::string> reasons;
  for (const Case& what : cases) {
    PredictedCase& one = predictions.emplace_back();
    one = {what, call.registry.predict(device.key, what)};
    if (one.time) continue;
    std::string& reason = reasons[{what.operation, what.type, what.implementation}];
    if (reason.empty()) reason = why_unpredicted(call.registry, device, what);
    one.error = reason;
  }
  if (arguments.json) {
    call.json = predictions_json(predictions);
  } else {
    write_predictions(call.page, predictions);
  }
  remark_on_the_largest(call, device, cases);
  remark_on_unread_records(call);
  return reasons.empty() ? 0 : 1;
}

int record(const Call& call) {
  const Arguments& arguments = call.arguments;
  const std::string id = call.registry.machine()->device(arguments.devices.front()).id();
  std::vector<Record> records = parse_file(arguments.file, parse_records);
  const auto implementation_of = [](const Record& one) { return one.what.implementation; };
  if (std::ranges::adjacent_find(records, std::not_equal_to(), implementation_of) != records.end())
    throw InputError(arguments.file + " names several implementations; record each on its own");
  std::set<std::string> own;
  for (Record& one : records) {
    one.what.implementation = arguments.implementation;
    if (find_operation(one.what.operation) == nullptr) own.insert(one.what.operation);
  }
  call.registry.record(id, records);
  if (!own.empty())
    call.remarks.line("sonde: not in the catalogue, so taken as your own: " + join(own, ", "));
  call.json = json::object{
      {"id", id}, {"implementation", arguments.implementation}, {"recorded", records.size()}};
  call.page.line("Recorded " + std::to_string(records.size()) +
                 (records.size() == 1 ? " timing of " : " timings of ") + arguments.implementation +
                 " on " + id);
  return 0;
}

int select(const Call& call) {
  const Job job = job_of(call);
  const Selection selection = call.registry.select(job, constraints_of(call));
  call.json = selection_json(selection);
  remark_on_failed_backends(call);
  remark_on_unread_records(call);
  if (selection.selected.empty()) call.remarks.line("sonde: " + selection.reason);
  if (!selection.selected.empty()) write_selected(call, selection);
  // What a shell will run or substitute must stay alone on standard output.
  const bool nominal =
      std::ranges::all_of(job.steps, [](const Step& step) { return step.what.shape.empty(); });
  if (call.arguments.explain)
    write_explanation(call.arguments.format == "id" ? call.page : call.remarks, selection, nominal);
  return selection.selected.empty() ? 1 : 0;
}

int advise(const Call& call) {
  const Arguments& arguments = call.arguments;
  const std::string key =
      arguments.devices.empty() ? best_device(call.registry) : arguments.devices.front();
  if (!arguments.no_measure && !call.registry.is_recorded()) {
    call.registry.bench({.devices = {key},
                         .only = {"*", "compute.f32.single_thread"},
                         .budget_seconds = budget_of(arguments),
                         .reuse = true});
  }
  const auto machine = call.registry.machine();
  const Device& device = machine->device(key);
  const std::vector<Advice> advice = call.registry.advise(key);
  const TuningHints hints = call.registry.hints(key);
  remark_on_unread_records(call);
  call.json = advice_json(advice, hints);
  call.json.as_object()["id"] = device.id();
  write_title(call.page, device);
  if (advice.empty())
    call.page.line(device.measurements.empty()
                       ? "  No advice without figures: sonde bench " + device.id()
                       : "  Its figures call for no advice.");
  write_advice(call.page, advice, hints);
  return 0;
}

}  // namespace sonde::cli

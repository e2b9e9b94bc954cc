// `sonde select`: the job and constraints that were typed, and the answer in each format.
#include "commands.hpp"
#include "words.hpp"

namespace sonde::cli {
namespace {

Job job_of(const Call& call) {
  const Arguments& arguments = call.arguments;
  Job job = arguments.file.empty() ? Job() : parse_file(arguments.file, parse_job);
  if ((!arguments.shape.empty() || !arguments.with.empty()) && arguments.operations.size() != 1)
    throw InputError(std::string(arguments.shape.empty() ? "--with" : "--shape") +
                     " goes with one --op; for several, give it in each step of a --job file");
  for (const std::string& operation : arguments.operations) {
    job.steps.push_back({typed_case(call, operation)});
    if (arguments.shape.empty()) job.steps.back().what.shape.clear();
  }
  if (!arguments.implementation.empty() && job.steps.empty())
    throw InputError("--implementation needs an operation, from --op or --job");
  std::vector<Case> cases;
  for (Step& step : job.steps) {
    if (!arguments.implementation.empty()) step.what.implementation = arguments.implementation;
    cases.push_back(step.what);
  }
  if (arguments.host_operations.empty()) call.registry.require_known(cases, call.budget() > 0);
  if (!arguments.memory.empty()) job.memory_bytes = parse_size(arguments.memory);
  if (arguments.transfer) add_transfers(job);
  return job;
}

Constraints constraints_of(const Call& call) {
  const Arguments& arguments = call.arguments;
  Constraints constraints = arguments.constraints;
  if (arguments.operations.empty() && !arguments.type.empty())
    constraints.types = {parse_type(arguments.type)};
  if (arguments.format == "torch") constraints.properties = {SONDE_KEY_TORCH};
  for (const std::string& setting : arguments.host_operations) {
    const std::vector<std::string> sides = split(setting, "=");
    if (sides.size() != 2) throw InputError("'" + setting + "' is not BACKEND=OP,OP");
    call.registry.offering(sides[0]);  // Refuses a mistyped backend.
    for (const std::string& name : split(sides[1], ", "))
      constraints.host_operations[operation_name(sides[0])].push_back(operation_name(name));
  }
  constraints.budget_seconds = call.budget();
  return constraints;
}

std::string selected_text(const Call& call, const Selection& selection) {
  const Arguments& arguments = call.arguments;
  const auto machine = call.registry.machine();
  if (arguments.format == "env") return visibility_exports(*machine, selection);
  std::string text;
  for (const Device* device : machine->devices_named(selection.selected)) {
    text += printable(arguments.format == "torch"
                          ? std::string(device->properties.text(SONDE_KEY_TORCH))
                          : device->id());
    if (arguments.constraints.split)
      text += " " + std::to_string(
                        std::ranges::find(selection.ranking, device->id(), &Selection::Ranked::id)
                            ->placed_bytes);
    text += '\n';
  }
  return text;
}

}  // namespace

int select(const Call& call) {
  if (call.arguments.model) return select_model(call);
  if (call.arguments.format == "llama.cpp") throw InputError("--format llama.cpp needs --model");
  const Job job = job_of(call);
  Selection selection = call.registry.select(job, constraints_of(call));
  // A name that is typed here is meant for this machine.
  const auto mistyped = std::ranges::find(selection.warnings, Cause::not_present, &Problem::cause);
  if (mistyped != selection.warnings.end()) throw InputError(*mistyped);

  call.remark_on_origin();
  call.warn(selection.warnings);
  const bool found = !selection.selected.empty();
  if (!found) call.remark(selection.reason);
  if (call.format == Format::json) {
    call.answer(selection);
    return found ? 0 : 1;
  }
  if (found) call.out = selected_text(call, selection);
  if (call.arguments.explain) {
    selection.warnings.clear();
    selection.reason.clear();
    // What a shell will run or substitute must stay alone on standard output.
    if (call.arguments.format == "id") {
      call.out += (found ? "\n" : "") + report(selection, call.format);
    } else {
      call.remarks += report(selection, Format::text);
    }
  }
  return found ? 0 : 1;
}

}  // namespace sonde::cli

#include "select/judge.hpp"

#include <sonde/units.hpp>

#include "base/text.hpp"
#include "model/cases.hpp"
#include "model/faults.hpp"
#include "model/figures.hpp"
#include "model/guessed_chip.hpp"
#include "predict/benchmark_kernels.hpp"
#include "predict/matrix_units.hpp"
#include "predict/support.hpp"
#include "predict/total_time.hpp"
#include "select/twins.hpp"

namespace sonde {
namespace {

bool computes_in(const RouteEvidence& route, DataType type) {
  const std::string_view level =
      route.device.properties.text(std::string(SONDE_KEY_TYPE).append(name_of(type)));
  return level == "native" || level == "matrix";
}

bool has_kernel_in(const RouteEvidence& route, DataType type) {
  if (computes_in(route, type)) return true;
  return std::ranges::any_of(default_cases(), [&](Case what) {
    what.type = type;
    return std::ranges::count(find_operation(what.operation)->types, type) > 0 &&
           support_of(route.device, route.operations(), what).level >= Level::emulated;
  });
}

// The reason, if each implementation that is offered has said that it cannot run this very case.
std::string refusal_by_all(const Operations& operations, const Case& given) {
  if ((operations.refusals.empty() && given.with.empty()) || !operations.offered) return {};
  const Case what = stored_form(given);
  std::string reason = unheeded_attributes(operations, what);
  if (what.shape.empty()) return reason;
  for (const Case& offer : *operations.offered) {
    if (!answers(offer, what)) continue;
    const auto refusal = std::ranges::find_if(operations.refusals, [&](const Refusal& one) {
      return one.cause == Cause::unsupported && one.what.implementation == offer.implementation &&
             answers(one.what, what);
    });
    if (refusal == operations.refusals.end()) return {};
    reason = refusal->reason;
  }
  return reason;
}

const Support* cell_of(const SupportRow& row, const std::string& id) {
  const auto found = std::ranges::find(
      row.devices, id, [](const auto& cell) -> const std::string& { return cell.first; });
  return found != row.devices.end() && found->second.verified ? &found->second : nullptr;
}

}  // namespace

std::vector<Case> nominal_cases(const Constraints& constraints) {
  std::vector<Case> cases;
  cases.reserve(constraints.types.size() + 1);
  for (const DataType type : constraints.types) cases.push_back(product_case(type));
  if (cases.empty()) cases.push_back(product_case(DataType::f32));
  return cases;
}

Judge::Judge(const Evidence& evidence, const Job& job, const Constraints& constraints,
             const LiveStates& live, const SupportRow* timed)
    : evidence_(evidence),
      job_(job),
      constraints_(constraints),
      live_(live),
      timed_(timed),
      queries_(queries_of(job)),
      working_set_(job, queries_) {
  for (const Query& query : queries_) nominal_ = nominal_ && query.what.shape.empty();
  if (job.steps.empty()) nominal_cases_ = nominal_cases(constraints);
  for (const auto& [name, bytes] : constraints.free_memory)
    stated_free_bytes_[evidence.route(name).device.physical] = bytes;
  if (const RouteEvidence* host = evidence.host) {
    const ChipEvidence& chip = evidence.chip_of(*host);
    host_bytes_ = fit_in(chip, *host, 0, constraints.headroom, free_bytes_of(chip)).available_bytes;
  }
}

std::optional<Problem> Judge::judge(const ChipEvidence& chip, Contender& contender) const {
  const RouteEvidence& route = *contender.route;
  contender.live = &state_of(chip);
  if (!route.device.is_present() && !route.reference)
    return Problem("it is marked as not present", Cause::not_present);
  if (std::string reason = breach_of_constraints(route); !reason.empty())
    return Problem(std::move(reason), Cause::constraint);
  if (!route.unusable.empty()) return Problem(std::string(route.unusable), Cause::unusable);
  if (std::string reason = lack_of_support(contender); !reason.empty())
    return Problem(std::move(reason), Cause::unsupported);
  contender.could_run = true;
  contender.preference = preference_of(route);
  contender.time = time_on(contender).value_or(Prediction{});

  for (const std::string& key : constraints_.properties) {
    const Property* found = route.device.properties.find(key);
    if (found == nullptr || *found == Property{false, found->source})
      return Problem("it lacks " + key, Cause::constraint);
  }
  if (auto bar = bar_to(chip, contender)) return bar;
  if (std::string reason = lack_of_memory(chip, contender); !reason.empty())
    return Problem(std::move(reason), Cause::no_memory);
  return std::nullopt;
}

std::optional<Problem> Judge::bar_to(const ChipEvidence& chip, Contender& contender) const {
  contender.live = &state_of(chip);
  if (auto obstacle = obstacle_to(chip, *contender.route)) return obstacle;
  if (auto fault = ill_health(chip, contender)) return fault;
  return bar_from_twins(contender);
}

std::optional<Problem> Judge::bar_from_twins(Contender& contender) const {
  for (const ChipEvidence* twin : twins_of(evidence_, contender.route->device)) {
    Contender there = contender;
    there.live = &state_of(*twin);
    std::optional<Problem> bar = there.live->obstacle;
    if (!bar) bar = ill_health(*twin, there);
    if (bar) {
      bar->insert(0, "its driver does not tell it from " + twin->routes.front()->id + ": ");
      return bar;
    }
    contender.is_suspect = contender.is_suspect || there.is_suspect;
    if (there.live->load > contender.live->load) contender.live = there.live;
  }
  return std::nullopt;
}

std::vector<std::string> Judge::faults_in_the_way(const Device& device) const {
  if (device.faults.empty()) return {};
  std::vector<Case> cases = nominal_cases_;
  for (const Step& step : job_.steps) cases.push_back(step.what);
  std::vector<std::string> ceilings = ceilings_used_by(cases);
  ceilings.emplace_back(whole_device);
  if (job_.bytes_to_device > 0) ceilings.emplace_back(SONDE_CEILING_TO_DEVICE "*");
  if (job_.bytes_to_host > 0) ceilings.emplace_back(SONDE_CEILING_TO_HOST "*");

  std::vector<std::string> names;
  std::ranges::copy_if(device.faults, std::back_inserter(names), [&](const std::string& name) {
    // A kernel that is wrong at one shape is not to be trusted at another.
    if (const std::optional<Case> kind = details_of(device, name).what) {
      return std::ranges::any_of(cases,
                                 [&](const Case& what) { return is_same_kind(*kind, what); });
    }
    const std::string ceiling(split_point(name).curve);
    return std::ranges::any_of(
        ceilings, [&](const std::string& pattern) { return matches(pattern, ceiling); });
  });
  return names;
}

Problems Judge::doubts_about(const RouteEvidence& route) const {
  Problems doubts;
  const Operations& operations = route.operations();
  const auto doubt_kernel = [&](const std::string& which) {
    if (operations.offered) return;
    doubts.emplace_back("it is not known whether " + route.id + " has a kernel " + which +
                            ": measure it, or give the selection a budget",
                        Cause::unsupported, route.id);
  };
  for (const Query& query : queries_) {
    for (const Refusal& refusal : operations.refusals) {
      if ((refusal.cause == Cause::compiler || refusal.cause == Cause::library) &&
          answers(refusal.what, stored_form(query.what)))
        doubts.emplace_back(name_of_run(refusal.what) + " could not be timed on " + route.id +
                                ": " + refusal.reason,
                            refusal.cause, route.id);
    }
    if (auto doubt = doubt_of_benchmark(route, query)) doubts.push_back(std::move(*doubt));
    if (!constraints_.host_operations.empty()) continue;
    for (const Problem& gap : gaps_in(route.device, operations, query.what))
      doubts.emplace_back(route.id + ": " + gap, gap.cause, route.id);
    const Level level = route.support(query).level;
    if (level == Level::estimated || (level == Level::emulated && !route.software))
      doubt_kernel("for " + query.what.operation + " in " + std::string(name_of(query.what.type)));
  }
  for (const DataType type : constraints_.types) {
    if (!computes_in(route, type)) doubt_kernel("in " + std::string(name_of(type)));
  }
  std::set<std::string> said;
  std::erase_if(doubts, [&](const Problem& doubt) { return !said.insert(doubt.text()).second; });
  return doubts;
}

const ChipState& Judge::state_of(const ChipEvidence& chip) const {
  const auto found = live_.chips.find(chip.id);
  return found != live_.chips.end() ? found->second : unasked_;
}

std::optional<std::uint64_t> Judge::free_bytes_of(const ChipEvidence& chip) const {
  const auto stated = stated_free_bytes_.find(chip.id);
  return stated != stated_free_bytes_.end() ? stated->second : state_of(chip).free_bytes;
}

std::string Judge::breach_of_constraints(const RouteEvidence& route) const {
  const Device& device = route.device;
  if (timed_ != nullptr && cell_of(*timed_, route.id) == nullptr) return "it was not timed";
  if (route.runtime && (queries_.empty() || queries_.front().operation != nullptr))
    return "it is a runtime's route, for whole models";
  if (constraints_.gpu_only && !device.is_gpu())
    return route.software ? "a software device is not a GPU" : "not a GPU";
  if (!constraints_.backends.empty() &&
      std::ranges::count(constraints_.backends, device.backend) == 0)
    return "its backend is not among those allowed";
  for (const DataType type : constraints_.types) {
    if (route.unusable.empty() && !has_kernel_in(route, type))
      return "it has no kernel in " + std::string(name_of(type));
  }
  return {};
}

std::string Judge::why_unsupported(const RouteEvidence& route, const Query& query) const {
  if (!constraints_.host_operations.empty()) {
    const auto declared = constraints_.host_operations.find(route.device.backend);
    const bool has_it = declared != constraints_.host_operations.end() &&
                        std::ranges::count(declared->second, query.what.operation) > 0;
    return has_it ? "" : "the host does not implement it on " + route.device.backend;
  }
  const Support& support = route.support(query);
  const Operations& operations = route.operations();
  if (route.reference && !route.predict(query)) {
    const std::string& named = query.what.implementation;
    return "its datasheet has no figure for " +
           (named.empty() ? "it" : "the implementation " + named);
  }
  if (support.level >= Level::emulated)
    return route.goes_by_records(query) ? "" : refusal_by_all(operations, query.what);
  if (support.level == Level::unsupported && !operations.offered) return support.reason;
  // Until a device has been opened, only the CPU's libraries are likely to have such an operation.
  if (!operations.offered)
    return &route == evidence_.host ? "" : "it is not known to have a kernel for it";
  const std::string reason =
      support.level == Level::unsupported
          ? support.reason
          : "it has no kernel for it in " + std::string(name_of(query.what.type));
  const Problems gaps = gaps_in(route.device, operations, query.what);
  return gaps.empty() ? reason : reason + " (" + join(gaps, "; ") + ")";
}

std::string Judge::lack_of_support(Contender& contender) const {
  if (timed_ != nullptr) return {};
  for (const Query& query : queries_) {
    const std::string reason = why_unsupported(*contender.route, query);
    if (reason.empty()) continue;
    if (!constraints_.best_effort)
      return (contender.route->reference ? "no estimate of " : "cannot run ") +
             query.what.operation + ": " + reason;
    if (std::ranges::count(contender.missing, query.what.operation) == 0)
      contender.missing.push_back(query.what.operation);
  }
  return {};
}

std::optional<Problem> Judge::obstacle_to(const ChipEvidence& chip,
                                          const RouteEvidence& route) const {
  if (!chip.hidden_by.empty()) return Problem(chip.hidden_by, Cause::mask);
  const Properties& known = route.device.properties;
  if (!evidence_.hidden_vendors.empty() && known.flag(guessed_chip_key) &&
      evidence_.hidden_vendors.contains(known.count(SONDE_KEY_VENDOR_ID).value_or(0)))
    return Problem("its driver does not tell it from a card that a mask hides", Cause::mask);
  if (const auto& obstacle = state_of(chip).obstacle) return obstacle;
  const auto asked = live_.routes.find(route.device.key);
  return asked != live_.routes.end() ? asked->second : std::nullopt;
}

std::optional<Problem> Judge::ill_health(const ChipEvidence& chip, Contender& contender) const {
  contender.is_suspect = !contender.live->ailments.empty();
  for (const RouteEvidence* other : chip.routes) {
    const Device& device = other->device;
    if (device.faults.empty()) continue;
    const bool counts = other == contender.route || device.is_native();
    const auto problem_of = [&](const std::string& name) {
      return Problem(
          (other == contender.route ? "" : "on " + other->id + ", ") + describe_fault(device, name),
          details_of(device, name).cause);
    };
    for (const auto& [name, fault] : device.fault_details) {
      if (condemns_chip(fault.cause) && (counts || !other->software)) return problem_of(name);
    }
    if (!counts) continue;
    if (const std::vector<std::string> names = faults_in_the_way(device); !names.empty())
      return problem_of(names.front());
    contender.is_suspect = true;
  }
  return std::nullopt;
}

std::string Judge::lack_of_memory(const ChipEvidence& chip, Contender& contender) const {
  const RouteEvidence& route = *contender.route;
  const std::uint64_t needed = constraints_.split ? 1 : needed_bytes();
  const std::optional<std::uint64_t> free_bytes = free_bytes_of(chip);
  Fit fit = fit_in(chip, route, needed, constraints_.headroom, free_bytes);
  if (route.shares_host_memory && host_bytes_) {
    const std::uint64_t most = *host_bytes_ + dedicated_bytes(route.device);
    if (most < fit.available_bytes) fit = {needed <= most, most};
  }
  contender.available_bytes = fit.available_bytes;

  if (!fit.available_bytes)
    return job_.memory_bytes == 0 ? "" : "the size of its memory is unknown";
  if (!fit.fits && constraints_.split) return "it has no free memory";
  if (!fit.fits) {
    const bool fits_with_reuse =
        job_.memory_bytes == 0 && needed - working_set_.bytes_for_repeats() <= *fit.available_bytes;
    return "needs " + format_bytes(needed) + " of memory, and it has " +
           format_bytes(*fit.available_bytes) + (free_bytes ? " free" : "") +
           (fits_with_reuse ? ": if repeats share their weights, set reuse or the job's memory"
                            : "");
  }
  // Skip this check if the job states its memory, since that says how much is enough.
  if (job_.memory_bytes == 0 && !route.device.runs_on_cpu() &&
      ChipState{free_bytes}.is_full(chip.memory_bytes))
    return "its memory is full: it has " + format_bytes(*free_bytes) + " free";
  return {};
}

std::size_t Judge::preference_of(const RouteEvidence& route) const {
  const auto names_it = [&](const std::string& name) {
    return name == route.id || name == route.device.key || name == route.device.backend ||
           (name == name_of(route.kind) && !route.software);
  };
  return static_cast<std::size_t>(std::ranges::find_if(constraints_.prefer, names_it) -
                                  constraints_.prefer.begin());
}

std::optional<Prediction> Judge::time_of_step(const RouteEvidence& route, std::size_t step) const {
  const Query& query = queries_[step];
  if (query.what.shape.empty() && query.operation != nullptr)
    return route.predict_nominal(query.what);
  const std::optional<Prediction> time =
      route.predict(query, working_set_.is_cold_on(route, job_.steps[step], query));
  return !time && query.operation != nullptr && !route.reference ? route.assume(query) : time;
}

std::optional<Prediction> Judge::time_of_steps(const Contender& contender) const {
  const RouteEvidence& route = *contender.route;
  if (timed_ != nullptr) {
    const Support& cell = *cell_of(*timed_, route.id);
    if (const Case& what = timed_->what;
        what.implementation.empty() &&
        leaves_matrix_units_idle(route.device,
                                 {what.operation, what.type, {}, cell.implementation})) {
      if (const auto time = route.predict(queries_.front())) return time;
    }
    return Prediction{*cell.seconds, cell.low, cell.high, Basis::exact, false, cell.disturbed};
  }
  Prediction total{.basis = Basis::exact};
  for (const Case& what : nominal_cases_) {
    const std::optional<Prediction> time = route.predict_nominal(what);
    if (!time) return std::nullopt;
    add_time(total, *time, 1);
  }
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    if (std::ranges::count(contender.missing, queries_[i].what.operation) > 0) continue;
    const std::optional<Prediction> time = time_of_step(route, i);
    if (!time) return std::nullopt;
    add_time(total, *time, job_.steps[i].count);
  }
  return total;
}

std::optional<Prediction> Judge::time_on(const Contender& contender) const {
  std::optional<Prediction> total = time_of_steps(contender);
  if (!total) return std::nullopt;
  // The host waits for the job once, and for each transfer.
  const RouteEvidence& route = *contender.route;
  const double launch = route.launch_seconds;
  const Prediction wait{.seconds = launch,
                        .low = route.assumes_launch ? launch / 10 : launch,
                        .high = launch,
                        .basis = Basis::exact,
                        .assumes_launch = route.assumes_launch && !nominal_};
  add_time(*total, wait, 1);
  for (const auto& [bytes, cost] :
       {std::pair(job_.bytes_to_device, &route.to_device), {job_.bytes_to_host, &route.to_host}}) {
    const double seconds = static_cast<double>(bytes) * cost->seconds_per_byte;
    if (seconds == 0) continue;
    add_time(*total, wait, 1);
    add_time(*total,
             {.seconds = seconds,
              .low = cost->is_assumed ? seconds / 20 : seconds,
              .high = seconds * cost->doubt,
              .basis = cost->doubt > 1 ? Basis::derived : Basis::exact,
              .assumes_transfer = cost->is_assumed},
             1);
  }
  return total;
}

}  // namespace sonde

#include "select/job_prediction.hpp"

#include "measure/budget.hpp"
#include "predict/calibration.hpp"
#include "predict/known_cases.hpp"
#include "predict/support.hpp"
#include "predict/total_time.hpp"
#include "select/judge.hpp"
#include "select/selector.hpp"

namespace sonde {
namespace {

void complete_steps(Context& context, Job& job, const std::vector<std::string>& devices,
                    bool may_open) {
  if (job.steps.empty()) throw InputError("the job has no operations to predict");
  std::vector<Case> cases;
  cases.reserve(job.steps.size());
  for (const Step& step : job.steps) cases.push_back(step.what);
  if (may_open) look_for_operations(context, cases, devices);
  require_known(context, cases);
  for (Step& step : job.steps) {
    step.what = completed(context, std::move(step.what), true);
    Query(step.what).require_shape();
  }
  check_steps(job);
}

std::vector<std::string> route_to_each_chip(Context& context, const Selection& selection) {
  const auto evidence = context.evidence();
  std::vector<std::string> keys;
  std::set<std::string_view> chips;
  const auto add = [&](const RouteEvidence& route) {
    if (!route.runtime && chips.insert(route.device.physical).second)
      keys.push_back(route.device.key);
  };
  for (const Selection::Ranked& ranked : selection.ranking) add(evidence->route(ranked.id));
  for (const ChipEvidence& chip : evidence->chips) add(*chip.routes.front());
  return keys;
}

// Widens a job's range: a host's records have none, and steps that were timed separately take a
// little more or less when run together.
Prediction as_a_whole(Prediction time, const RouteEvidence& route) {
  const auto [low, high] =
      range_of(time.seconds, spread_of({.spread = summing_error}, route.device), false, 0);
  time.low = std::min(time.low, low);
  time.high = std::max(time.high, high);
  time.assumes_launch = time.assumes_launch && route.launch_seconds > 0.01 * time.seconds;
  return time;
}

JobPredictions::Entry entry_for(const Judge& judge, const Job& job, const ChipEvidence& chip,
                                const RouteEvidence& route, const LiveStates& live) {
  Contender contender{&route};
  JobPredictions::Entry entry{.id = route.id,
                              .reason = judge.judge(chip, contender).value_or(Problem())};
  const auto state = live.chips.find(chip.id);
  entry.available_bytes =
      contender.available_bytes
          ? contender.available_bytes
          : fit_in(chip, route, 0, 0,
                   state != live.chips.end() ? state->second.free_bytes : std::nullopt)
                .available_bytes;
  // Nothing is known of the data of a host's own operation.
  if (entry.available_bytes && judge.needed_bytes() > 0)
    entry.fits = judge.needed_bytes() <= *entry.available_bytes;
  if (!contender.could_run) return entry;
  for (std::size_t i = 0; i < job.steps.size(); ++i) {
    const Step& step = job.steps[i];
    if (const auto time = judge.time_of_step(route, i)) {
      entry.steps.push_back({"", route.id, step.what, step.count, repeated(*time, step.count)});
    } else if (entry.reason.empty()) {
      entry.reason = {"it has no timings of " + to_string(step.what), Cause::unsupported};
    }
  }
  put_longest_first(entry.steps);
  if (contender.is_timed()) entry.time = as_a_whole(contender.time, route);
  return entry;
}

}  // namespace

JobPredictions predict_job(Context& context, RecentStates& recent, Job job,
                           const std::vector<std::string>& devices, double budget_seconds) {
  const Budget budget(budget_seconds);
  complete_steps(context, job, devices, budget_seconds > 0);
  JobPredictions all;
  std::vector<std::string> keys;
  if (devices.empty()) {
    keys = route_to_each_chip(
        context, select_devices(context, recent, job, {.budget_seconds = budget_seconds / 3}));
  } else {
    for (const Device* device : devices_named(context.inventory()->machine, devices))
      keys.push_back(device->key);
  }
  for (std::size_t i = 0; i < keys.size() && !budget.is_spent(); ++i) {
    const std::vector<Case> cases = cases_as_run(job, context.evidence()->route(keys[i]));
    calibrate(context, keys[i], cases, *budget.left() / static_cast<double>(keys.size() - i));
  }

  const auto evidence = context.evidence();
  std::vector<const RouteEvidence*> routes;
  routes.reserve(keys.size());
  for (const std::string& key : keys) routes.push_back(&evidence->route(key));
  const LiveStates live = states_now(context, *evidence, routes);
  const Constraints none;
  const Judge judge(*evidence, job, none, live);
  all.memory_bytes = judge.needed_bytes();
  all.warnings = damaged_records_in(*evidence->machine);
  for (const RouteEvidence* route : routes) {
    if (all.entries.emplace_back(entry_for(judge, job, evidence->chip_of(*route), *route, live))
            .time &&
        !route->reference)
      std::ranges::move(judge.doubts_about(*route), std::back_inserter(all.warnings));
    warn_of_faults(route->device, all.warnings);
  }
  // With no devices named, the entries keep the selection's order.
  if (!devices.empty()) put_fastest_first(all.entries);
  return all;
}

void put_fastest_first(std::vector<JobPredictions::Entry>& entries) {
  std::ranges::stable_sort(entries, {}, [](const JobPredictions::Entry& entry) {
    return std::pair(!entry.reason.empty(), entry.time ? entry.time->seconds : INFINITY);
  });
}

}  // namespace sonde

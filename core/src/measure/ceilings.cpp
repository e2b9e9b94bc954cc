#include <set>
#include <sonde/choices.hpp>

#include "base/text.hpp"
#include "measure/bench.hpp"
#include "measure/budget.hpp"
#include "measure/plausibility.hpp"
#include "model/clocked_peak.hpp"
#include "model/figures.hpp"
#include "model/units.hpp"
#include "platform/clock.hpp"

namespace sonde {
namespace {

// A pattern selects a ceiling that needs --full only if it is that ceiling's exact name, or if it
// matches no ordinary ceiling.
std::vector<const Offer*> chosen_from(const std::vector<Offer>& offers,
                                      const BenchOptions& options) {
  const auto is_usual = [](const Offer& offer) { return (offer.flags & SONDE_CASE_FULL) == 0; };
  std::set<const Offer*> chosen;  // In the plugin's order.
  for (const std::string& pattern :
       options.only.empty() ? std::vector<std::string>{"*"} : options.only) {
    const auto fits = [&](const Offer& offer) {
      return !offer.ceiling.empty() && matches(pattern, offer.ceiling);
    };
    const auto fits_usual = [&](const Offer& offer) { return is_usual(offer) && fits(offer); };
    const bool reaches_all =
        options.full || (!options.only.empty() && std::ranges::none_of(offers, fits_usual));
    for (const Offer& offer : offers) {
      if (fits(offer) && (reaches_all || is_usual(offer) || offer.ceiling == pattern))
        chosen.insert(&offer);
    }
  }
  return {chosen.begin(), chosen.end()};
}

// A peak at the measured clock needs a clock from the same run.
void add_clocks(const Device& device, const std::vector<Offer>& offers,
                std::vector<const Offer*>& chosen) {
  const auto needs_clock = [&](const Offer* offer) {
    return peak_needs_clock(device, offer->ceiling);
  };
  if (std::ranges::none_of(chosen, needs_clock)) return;
  for (const Offer& offer : offers) {
    if (is_clock(offer.ceiling) && std::ranges::count(chosen, &offer) == 0)
      chosen.push_back(&offer);
  }
}

void reject_if_impossible(Attempt& attempt, const Device& device, const std::string& ceiling) {
  const Measurement& measured = *attempt.measurement;
  if (measured.unit == Unit::seconds || measured.cached) return;
  // No device comes near an exaflop.
  const double limit = most_times_theory(device) * device.theory(ceiling).value_or(1e18);
  if (measured.value <= limit) return;
  attempt = {.problem = {"impossible rate: " + format_quantity(measured.value, measured.unit) +
                             " is beyond the hardware",
                         Cause::wrong_output}};
}

Sampling ceiling_sampling(const DeviceSession& session, const Offer& offer) {
  Sampling sampling = session.usual_sampling();
  // A matmul takes a few launches to bring its operands into the caches.
  sampling.is_brief = !offer.ceiling.starts_with(SONDE_CEILING_GEMM);
  // A point on a curve needs less precision, since its neighbours confirm it. A CPU's is brief
  // already.
  if (is_curve_point(offer.ceiling) && !session.device().is_host_cpu())
    sampling.budget_seconds /= 3;
  // A few cores start and finish together within microseconds.
  const Device& device = session.device();
  if (device.is_host_cpu() && device.properties.count(SONDE_KEY_UNITS).value_or(UINT64_MAX) <= 16)
    sampling.launch_seconds /= 2;
  return sampling;
}

bool is_better(const Measurement& one, const Measurement& other) {
  return speed_ratio(one.value, other.value, one.unit) > 1;
}

void add_attempt(Device& result, const std::string& ceiling, const Attempt& attempt) {
  const Cause cause = attempt.problem.cause;
  if (cause == Cause::in_use || cause == Cause::busy || cause == Cause::mask)
    result.skipped = Device::Skipped::busy;
  if (attempt.measurement) {
    const auto [kept, added] = result.measurements.try_emplace(ceiling, *attempt.measurement);
    if (!added && is_better(*attempt.measurement, kept->second))
      kept->second = *attempt.measurement;
  } else if (attempt.is_fault()) {
    note_fault(result, ceiling, attempt.problem);
  } else {
    result.failures.try_emplace(ceiling, attempt.problem);
  }
}

void require_a_match(const std::vector<Offer>& offers, const std::vector<const Offer*>& chosen,
                     const BenchOptions& options, Device& result) {
  if (!chosen.empty()) return;
  std::set<std::string> names;
  for (const Offer* offer : chosen_from(offers, {})) names.insert(offer->ceiling);
  if (!names.empty()) result.skipped = Device::Skipped::unmatched;
  result.failures[whole_device] = names.empty()
                                      ? "its plugin measures no ceiling"
                                      : "no ceiling matches " + join(options.only, ", ") + "; " +
                                            suggestion(join(options.only, ", "), names);
}

// Stores what is finished, so that an interrupted run keeps it. Leaves out the ceilings that an
// offer in `to_come` may still improve.
void keep_finished(const DeviceSession& session, Device result,
                   std::span<const Offer* const> to_come = {}) {
  for (const Offer* offer : to_come) result.measurements.erase(offer->ceiling);
  session.cache().add_run(session.entry(), result);
}

// Sustains each ceiling with the implementation that gave its best figure.
void sustain_each(DeviceSession& session, const std::vector<const Offer*>& chosen, double seconds,
                  Device& result) {
  for (const Offer* offer : chosen) {
    const auto best = result.measurements.find(offer->ceiling);
    if (best == result.measurements.end() || best->second.implementation != offer->implementation)
      continue;
    keep_finished(session, result);
    const Attempt ending = sustain(session, *offer, seconds, result);
    if (ending.problem.cause == Cause::wrong_output) result.measurements.erase(best);
    if (!ending.problem.empty()) add_attempt(result, offer->ceiling, ending);
  }
}

// A fault lasts until it is measured clean, so a run of the whole device also retries faulty
// ceilings that normally need --full.
std::set<std::string> add_faulty_ceilings(const Device& stored, const std::vector<Offer>& offers,
                                          std::vector<const Offer*>& chosen) {
  std::set<std::string> no_longer_offered;
  for (const std::string& name : stored.faults) {
    if (name == memory_test) continue;  // Only another such test clears it.
    if (name == whole_device || details_of(stored, name).what) continue;
    if (std::ranges::count(offers, name, &Offer::ceiling) == 0) no_longer_offered.insert(name);
    for (const Offer& offer : offers) {
      if (offer.ceiling == name && std::ranges::count(chosen, &offer) == 0)
        chosen.push_back(&offer);
    }
  }
  return no_longer_offered;
}

}  // namespace

Device measure_ceilings(DeviceSession& session, BenchOptions options) {
  if (options.sustained_seconds) {
    options.reuse = false;
    if (options.only.empty()) options.only = {hottest_ceiling(session.offers())};
  }
  const Budget budget(options.budget_seconds);
  Device result = session.blank_run();

  // Another process may have measured while this one waited for the device.
  const Device known_now = session.stored_device();
  const Ceilings& stored = known_now.measurements;
  const bool is_whole_run =
      !options.reuse && (options.only.empty() || std::ranges::count(options.only, "*") > 0);
  const auto is_settled = [&](const Offer* offer) {
    const auto known = stored.find(offer->ceiling);
    if (!options.reuse || known == stored.end()) return false;
    // Accept a disturbed figure that another process just stored: measuring again would be no
    // better.
    return !known->second.disturbed ||
           session.device().measured(known->first) != known->second.value;
  };
  // Opening a device loads its driver, so first check last time's offers to see if that is needed.
  if (const auto offers =
          options.reuse ? session.cache().ceiling_offers(session.entry()) : std::nullopt) {
    const std::vector<const Offer*> chosen = chosen_from(*offers, options);
    if (std::ranges::all_of(chosen, is_settled)) {
      require_a_match(*offers, chosen, options, result);
      return result;
    }
  }

  std::vector<const Offer*> chosen = chosen_from(session.offers(), options);
  if (!session.obstacle().empty()) {
    add_attempt(result, whole_device, {.problem = session.obstacle()});
    return result;
  }
  require_a_match(session.offers(), chosen, options, result);
  if (is_whole_run)
    session.cache().add_run(session.entry(), session.blank_run(),
                            add_faulty_ceilings(known_now, session.offers(), chosen));
  std::erase_if(chosen, is_settled);
  std::ranges::stable_partition(chosen,
                                [&](const Offer* offer) { return session.is_warm_up(*offer); });
  // Measure the missing figures first: on a busy machine, redoing disturbed ones could use the
  // whole budget.
  if (options.reuse) {
    std::ranges::stable_partition(
        chosen, [&](const Offer* offer) { return !stored.contains(offer->ceiling); });
  }

  const std::vector<const Offer*> asked_for = chosen;
  if (!options.reuse) add_clocks(known_now, session.offers(), chosen);

  // Judge impossible rates by the reported clock only: a measured one may come from a slow moment.
  const Device as_reported = session.blank_run();
  platform::Stopwatch unkept;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (unkept.seconds() > 0.5) {
      keep_finished(session, result, std::span(chosen).subspan(i));
      unkept = {};
    }
    const Offer& offer = *chosen[i];
    Attempt attempt =
        i > 0 && budget.is_spent()
            ? Attempt{.problem = {"not measured: the budget was spent", Cause::constraint}}
            : session.measure(offer,
                              budget.shorten(ceiling_sampling(session, offer), chosen.size() - i));
    if (attempt.measurement) reject_if_impossible(attempt, as_reported, offer.ceiling);
    add_attempt(result, offer.ceiling, attempt);
  }

  // Sustained loads come last, so that every burst was measured on a cool device.
  if (options.sustained_seconds)
    sustain_each(session, asked_for, *options.sustained_seconds, result);

  std::erase_if(result.failures, [&](const auto& failure) {
    return result.measurements.contains(failure.first) && !result.faults.contains(failure.first);
  });
  keep_finished(session, result);
  if (is_whole_run) retry_faulty_cases(session, result);
  return result;
}

}  // namespace sonde

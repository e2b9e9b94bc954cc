#include "select/selector.hpp"

#include "base/text.hpp"
#include "measure/bench.hpp"
#include "measure/budget.hpp"
#include "model/names.hpp"
#include "predict/known_cases.hpp"
#include "predict/support.hpp"
#include "select/doubts.hpp"
#include "select/judge.hpp"
#include "select/rank_claims.hpp"

namespace sonde {
namespace {

// Returns a kind or a backend unchanged, and a device as its key.
std::string preference_named(const Machine& machine, const std::string& typed) {
  std::set<std::string> groups(kind_names.begin(), kind_names.end());
  for (const Backend& backend : machine.backends) groups.insert(backend.name);
  for (const Device& device : machine.devices) groups.insert(device.backend);
  if (groups.contains(lower_case(trim(typed)))) return lower_case(trim(typed));
  try {
    return machine.device(typed).key;
  } catch (const InputError& error) {
    groups.erase("unknown");
    throw InputError(std::string(error.what()) + "; or a kind or backend: " + join(groups, ", "));
  }
}

// Returns nothing if every step is in the catalogue.
std::optional<Job> with_own_steps_completed(Context& context, const Job& job,
                                            const Constraints& constraints) {
  if (std::ranges::all_of(job.steps, catalogued, &Step::what)) return std::nullopt;
  Job whole = job;
  for (Step& step : whole.steps) {
    if (constraints.budget_seconds > 0 && constraints.host_operations.empty())
      look_for_operations(context, {step.what}, {});
    step.what = completed(context, std::move(step.what), true);
  }
  return whole;
}

// Keeps the step's attributes if they suit the default shape, since they may choose another kernel.
Case at_default_shape(const Case& step) {
  Case what = step;
  what.shape = catalogued(step)->default_shape;
  try {
    layout_of(what);
  } catch (const std::invalid_argument&) {
    what.with.clear();
  }
  return stored_form(std::move(what));
}

class Selector {
 public:
  Selector(Context& context, RecentStates& recent, const Job& job, const Constraints& constraints)
      : context_(context), recent_(recent), job_(job), constraints_(constraints) {
    if (may_ask() && !constraints.live && job.memory_bytes == 0) live_ = recent.reusable();
  }

  Selection select() {
    decide();
    if (constraints_.budget_seconds > 0 && !context_.is_snapshot())
      spend(Budget(constraints_.budget_seconds));
    if (constraints_.budget_seconds == Constraints::as_needed && may_ask()) settle_doubts();
    if (constraints_.rank && !context_.is_snapshot()) claim_card();
    return std::move(selection_);
  }

 private:
  bool may_ask() const { return !context_.is_snapshot() && !constraints_.offline; }
  const LiveStates& live() const { return live_ ? *live_ : unasked_; }

  void decide(const RankClaims& claims = {}) {
    // A job without steps is judged by ceilings alone, and there may be thousands of timings.
    const bool needs_timings = !job_.steps.empty() || !constraints_.types.empty();
    evidence_ =
        context_.evidence(needs_timings ? Context::Depth::timings : Context::Depth::ceilings);
    do {
      selection_ = choose(*evidence_, job_, constraints_, live(), claims);
    } while (may_ask() && ask_drivers());
  }

  // No process can own the CPU, so only its free memory is worth starting a worker for, and only
  // for a large job.
  bool needs_the_cpus_state() const {
    if (constraints_.live || job_.memory_bytes > 0) return true;
    return evidence_->host != nullptr &&
           WorkingSet(job_, queries_of(job_)).needed_bytes() >
               evidence_->host->memory_bytes.value_or(UINT64_MAX) / 64;
  }

  // Among hundreds of cards, only the leaders are asked. One that proves busy or full falls back,
  // and the next takes its place.
  std::span<const Selection::Ranked> within_reach() const {
    constexpr std::size_t leaders = 64;
    const std::span<const Selection::Ranked> all = selection_.ranking;
    if (constraints_.live || constraints_.split || constraints_.rank) return all;
    return all.first(std::min<std::size_t>(all.size(), leaders + constraints_.count));
  }

  bool ask_drivers() {
    std::vector<const RouteEvidence*> routes;
    bool draws_on_the_host = false;
    for (const auto& ranked : within_reach()) {
      const RouteEvidence& route = evidence_->route(ranked.id);
      draws_on_the_host = draws_on_the_host || route.shares_host_memory;
      if (&route != evidence_->host && !live().routes.contains(route.device.key))
        routes.push_back(&route);
    }
    if (draws_on_the_host && evidence_->host != nullptr && needs_the_cpus_state())
      routes.push_back(evidence_->host);
    if (!constraints_.live) drop_stated(routes);
    if (routes.empty()) return false;
    const platform::Stopwatch asking;
    auto more = ask_about(context_, *evidence_, routes, live());
    if (!more) return false;
    recent_.keep(live_ = std::move(more), asking.seconds());
    return true;
  }

  void claim_card() {
    ClaimBook book(context_.settings, *evidence_->machine, constraints_.count);
    decide(book.claims());
    if (!selection_.selected.empty())
      book.claim(*constraints_.rank, evidence_->route(selection_.selected.front()).device.physical);
  }

  // Each step may change who is in the running: a favourite that proves slow or faulty brings
  // others in.
  void spend(Budget budget) {
    retry_faults(budget);
    while (learn_offers(budget) || measure_ceilings_of_contenders(budget) ||
           time_the_likeliest(budget) || verify_the_chosen(budget)) {
    }
  }

  // A host that gives no budget may select for every call, so this measures only what would
  // otherwise leave the choice to a guess, and tries each device once.
  void settle_doubts() {
    std::optional<Budget> budget;
    for (bool has_measured = true; has_measured;) {
      std::vector<const RouteEvidence*> due = rivals_in_doubt(*evidence_, selection_);
      drop_stated(due);
      std::erase_if(due, [&](const RouteEvidence* route) {
        return !lacks_ceilings(route->device, *route) ||
               !recent_.is_first_try(route->device.key, needed_ceilings());
      });
      if (due.empty()) return;
      if (!budget) budget.emplace(usual_budget_seconds);
      has_measured = measure_ceilings_of(due, *budget);
    }
  }

  // A host that gives a chip's free memory is using it already.
  void drop_stated(std::vector<const RouteEvidence*>& routes) const {
    std::set<std::string_view> chips;
    for (const auto& [name, bytes] : constraints_.free_memory)
      chips.insert(evidence_->route(name).device.physical);
    std::erase_if(routes,
                  [&](const auto* route) { return chips.contains(route->device.physical); });
  }

  // Calls `use` on each route that is not yet in `done`, with its share of the budget.
  bool measure(const std::vector<const RouteEvidence*>& routes, std::set<std::string>& done,
               Budget& budget, const std::function<void(DeviceSession&, double seconds)>& use) {
    std::vector<std::string> keys;
    for (const RouteEvidence* route : routes) {
      if (done.insert(route->device.key).second) keys.push_back(route->device.key);
    }
    if (keys.empty() || budget.is_spent()) return false;
    auto left = static_cast<double>(keys.size());
    context_.measure_each(keys, Claim::usual, [&](DeviceSession& session) {
      // Waiting for the lock does not use up the budget, so that every rank measures as much.
      budget.extend(session.waited_seconds());
      if (!budget.is_spent()) use(session, *budget.left() / std::max(left--, 1.0));
      if (session.obstacle().cause != Cause::busy) return;
      auto states = std::make_shared<LiveStates>(live());
      states->chips[session.device().physical].obstacle = session.obstacle();
      live_ = std::move(states);
    });
    decide();
    return true;
  }

  // A fault keeps a device out until it measures clean. A device that hung is not retried, since it
  // would take the whole budget again.
  void retry_faults(Budget& budget) {
    const auto evidence = evidence_;
    const Judge judge(*evidence, job_, constraints_, unasked_);
    std::vector<const RouteEvidence*> faulty;
    for (const Selection::Rejected& rejected : selection_.rejected) {
      const RouteEvidence& route = evidence->route(rejected.id);
      if (is_fault(rejected.cause) && rejected.cause != Cause::timeout && !route.software &&
          !judge.faults_in_the_way(route.device).empty())
        faulty.push_back(&route);
    }
    std::set<std::string> done;
    measure(faulty, done, budget, [&](DeviceSession& session, double seconds) {
      const Device& device = session.device();
      std::vector<std::string> ceilings;
      std::vector<Case> cases;
      for (const std::string& name : judge.faults_in_the_way(device)) {
        if (const auto& what = details_of(device, name).what) {
          cases.push_back(*what);
        } else {
          ceilings.push_back(name == whole_device ? "*" : name);
        }
      }
      if (!ceilings.empty())
        measure_ceilings(session, {.only = ceilings, .budget_seconds = seconds});
      if (!cases.empty()) time_cases(session, cases, {.budget_seconds = seconds});
    });
  }

  // The job's cases that are in the catalogue, which are the ones that ceilings bound.
  std::vector<Case> cases() const {
    std::vector<Case> all = job_.steps.empty() ? nominal_cases(constraints_) : std::vector<Case>();
    for (const Step& step : job_.steps) {
      if (catalogued(step.what) != nullptr) all.push_back(step.what);
    }
    return all;
  }

  // Only opening a device tells which kernels it has.
  bool learn_offers(Budget& budget) {
    if ((job_.steps.empty() && constraints_.types.empty()) || !constraints_.host_operations.empty())
      return false;
    std::vector<const RouteEvidence*> unknown;
    const auto may_have = [](const RouteEvidence& route, const Step& step) {
      return route.support(Query(step.what)).level == Level::estimated;
    };
    for (const Selection::Rejected& rejected : selection_.rejected) {
      const RouteEvidence& route = evidence_->route(rejected.id);
      if (rejected.cause == Cause::unsupported && !route.operations().offered && !route.software &&
          std::ranges::any_of(job_.steps, [&](const Step& step) { return may_have(route, step); }))
        unknown.push_back(&route);
    }
    // Contenders that lack ceilings are left out here: measuring those opens them anyway.
    for (const auto& ranked : selection_.ranking) {
      const RouteEvidence& route = evidence_->route(ranked.id);
      if (!route.operations().offered && !cases().empty() && !lacks_ceilings(route.device, route))
        unknown.push_back(&route);
    }
    return measure(unknown, opened_, budget,
                   [](DeviceSession& session, double /*seconds*/) { session.offers(); });
  }

  bool moves_data() const { return job_.bytes_to_device > 0 || job_.bytes_to_host > 0; }

  std::vector<std::string> needed_ceilings() const {
    std::vector<std::string> names = ceilings_for(cases());
    if (moves_data()) names.insert(names.end(), {SONDE_CEILING_TO_DEVICE, SONDE_CEILING_TO_HOST});
    return names;
  }

  // A disturbed figure that was stored since `seen` is accepted, since a new one would be no
  // better.
  bool lacks_ceilings(const Device& now, const RouteEvidence& seen) const {
    const std::vector<Case> all = cases();
    const bool unknown_link =
        moves_data() && !seen.shares_host_memory && !now.measured(SONDE_CEILING_TO_DEVICE);
    const bool disturbed = std::ranges::any_of(now.measurements, [&](const auto& figure) {
      return figure.second.disturbed && seen.device.measured(figure.first) == figure.second.value &&
             std::ranges::count(needed_ceilings(), figure.first) > 0;
    });
    const bool unmeasured = std::ranges::any_of(all, [&](const Case& what) {
      return !Roofline(now, *catalogued(what), what.type).is_measured();
    });
    return !all.empty() && (unmeasured || unknown_link || disturbed);
  }

  bool measure_ceilings_of_contenders(Budget& budget) {
    std::vector<const RouteEvidence*> lacking;
    for (const auto& ranked : selection_.ranking) {
      const RouteEvidence& route = evidence_->route(ranked.id);
      if (lacks_ceilings(route.device, route)) lacking.push_back(&route);
    }
    return measure_ceilings_of(lacking, budget);
  }

  bool measure_ceilings_of(const std::vector<const RouteEvidence*>& lacking, Budget& budget) {
    const auto evidence = evidence_;
    return measure(lacking, benched_, budget, [&](DeviceSession& session, double seconds) {
      // Do not open the device if another process measured its ceilings while this one waited.
      if (lacks_ceilings(session.stored_device(), evidence->route(session.device().key)))
        measure_ceilings(session,
                         {.only = needed_ceilings(), .budget_seconds = seconds, .reuse = true});
    });
  }

  // Times the chosen devices, to show that they get the cases right. Also times devices of other
  // models whose ranges overlap the best one's, since only exact timings can separate them.
  bool time_the_likeliest(Budget& budget) {
    if (selection_.nominal || selection_.ranking.empty()) return false;
    const auto evidence = evidence_;
    const Selection::Ranked& best = selection_.ranking.front();
    std::set<std::string_view> models;
    for (const std::string& id : selection_.selected)
      models.insert(evidence_->route(id).model_name);
    std::vector<const RouteEvidence*> due;
    for (const auto& ranked : selection_.ranking) {
      const RouteEvidence& route = evidence_->route(ranked.id);
      if (std::ranges::count(selection_.selected, ranked.id) == 0 &&
          !(may_be_as_fast(ranked.time, best.time) && models.insert(route.model_name).second))
        continue;
      double seconds = 0;
      bool is_settled = true;
      for (const Case& what : cases_as_run(job_, route)) {
        const Prediction time = route.predict(Query(what)).value_or(Prediction{});
        seconds += time.seconds;
        is_settled = is_settled && time.basis == Basis::exact && !time.disturbed;
      }
      // A timing takes several runs, and may be slower than predicted.
      if (!is_settled && 20 * seconds < *budget.left()) due.push_back(&route);
    }
    return measure(due, timed_, budget, [&](DeviceSession& session, double seconds) {
      time_cases(session, cases_as_run(job_, evidence->route(session.device().key)),
                 {.budget_seconds = seconds, .reuse = true});
    });
  }

  // Runs each shapeless step at its default shape: it needs no time, but its kernel can still be
  // wrong.
  bool verify_the_chosen(Budget& budget) {
    std::vector<Case> usual;
    for (const Step& step : job_.steps) {
      if (catalogued(step.what) != nullptr && step.what.shape.empty())
        usual.push_back(at_default_shape(step.what));
    }
    std::vector<const RouteEvidence*> due;
    for (const std::string& id : selection_.selected) {
      const RouteEvidence& route = evidence_->route(id);
      const auto is_untried = [&](const Case& what) {
        const Support support = what.with.empty()
                                    ? route.support(Query(what))
                                    : support_of(route.device, route.operations(), what);
        return support.level >= Level::emulated && !support.verified;
      };
      if (route.operations().offered && std::ranges::any_of(usual, is_untried))
        due.push_back(&route);
    }
    return measure(due, verified_, budget, [&](DeviceSession& session, double seconds) {
      time_cases(session, usual, {.budget_seconds = seconds, .reuse = true});
    });
  }

  Context& context_;
  RecentStates& recent_;
  const Job& job_;
  const Constraints& constraints_;
  const LiveStates unasked_;
  std::shared_ptr<const LiveStates> live_;
  std::shared_ptr<const Evidence> evidence_;
  Selection selection_;
  // These hold keys, since measuring replaces the evidence and so invalidates pointers.
  std::set<std::string> opened_;
  std::set<std::string> benched_;
  std::set<std::string> timed_;
  std::set<std::string> verified_;
};

}  // namespace

Selection select_devices(Context& context, RecentStates& recent, const Job& given,
                         const Constraints& constraints) {
  std::optional<Job> whole = with_own_steps_completed(context, given, constraints);
  if (constraints.split && given.memory_bytes == 0) {
    if (!whole) whole = given;
    check_steps(*whole);
    whole->memory_bytes = WorkingSet(*whole, queries_of(*whole)).needed_bytes();
  }
  const Job& job = whole ? *whole : given;
  if (constraints.prefer.empty()) return Selector(context, recent, job, constraints).select();
  Constraints exact = constraints;
  const auto inventory = context.inventory();
  Problems unknown;
  for (std::string& name : exact.prefer) {
    try {
      name = preference_named(inventory->machine, name);
    } catch (const InputError& error) {
      // A host's list may name a backend or a card that only some of its machines have.
      unknown.emplace_back(error.what(), Cause::not_present, name);
    }
  }
  Selection selection = Selector(context, recent, job, exact).select();
  selection.warnings.insert(selection.warnings.end(), unknown.begin(), unknown.end());
  return selection;
}

Fit fit_now(Context& context, std::string_view device, std::uint64_t bytes, double headroom) {
  check_headroom(headroom);
  const auto evidence = context.evidence(Context::Depth::ceilings);
  const RouteEvidence& route = evidence->route(device);
  const RouteEvidence* host = route.shares_host_memory ? evidence->host : nullptr;
  LiveStates live = states_now(context, *evidence, {&route});

  const auto fit_on = [&](const RouteEvidence& one) {
    return fit_in(evidence->chip_of(one), one, bytes, headroom,
                  live.chips[one.device.physical].free_bytes);
  };
  const Fit own = fit_on(route);
  const Fit shared = host != nullptr ? fit_on(*host) : Fit{};
  if (!shared.available_bytes || !own.available_bytes) return own;
  const std::uint64_t most =
      std::min(*own.available_bytes, *shared.available_bytes + dedicated_bytes(route.device));
  return {bytes <= most, most, static_cast<std::int64_t>(most - bytes)};
}

}  // namespace sonde

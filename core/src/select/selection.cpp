#include "select/selection.hpp"

#include "base/text.hpp"
#include "model/faults.hpp"
#include "model/guessed_chip.hpp"
#include "select/judge.hpp"

namespace sonde {
namespace {

void check_constraints(const Job& job, const Constraints& constraints) {
  if (constraints.count == 0) throw InputError("the count of devices must be 1 or more");
  check_headroom(constraints.headroom);
  if (constraints.split && job.memory_bytes == 0)
    throw InputError("splitting needs the job's memory, or operations with shapes");
  if (constraints.split && (constraints.count != 1 || constraints.rank)) {
    throw InputError("splitting chooses how many devices to use, so it takes no count or rank");
  }
  check_steps(job);
}

// Each reason once, with the devices that it applies to.
std::string reasons_in(const std::vector<Selection::Rejected>& rejected) {
  std::map<std::string_view, std::vector<std::string_view>> by_reason;
  for (const auto& [id, reason, cause] : rejected) by_reason[reason].push_back(id);
  std::vector<std::string> parts;
  parts.reserve(by_reason.size());
  for (const auto& [reason, ids] : by_reason)
    parts.push_back(join(ids, ", ").append(": ").append(reason));
  return parts.empty() ? "" : " (" + join(parts, "; ") + ")";
}

// Why a route may not be taken, if there is a reason.
using Veto = std::function<std::string(const Device&)>;

// Each chip's best route.
struct Field {
  std::vector<Contender> contenders;
  // The chips that have no usable route, except those that the host's constraints ruled out.
  std::vector<std::pair<Contender, Problem>> passed_over;
  std::vector<Selection::Rejected> rejected;
};

void add_chip(Field& field, const ChipEvidence& chip, const Judge& judge, const Veto& veto) {
  std::vector<Contender> open;
  std::optional<std::pair<Contender, Problem>> kept_out;
  bool lost_a_route = false;
  for (const RouteEvidence* route : chip.routes) {
    Contender contender{route};
    std::optional<Problem> problem = judge.judge(chip, contender);
    if (std::string reason = !problem && veto ? veto(route->device) : ""; !reason.empty()) {
      field.rejected.push_back({route->id, std::move(reason)});
    } else if (problem) {
      field.rejected.push_back({route->id, *problem, problem->cause});
      lost_a_route = lost_a_route || is_fault(problem->cause);
      if (!kept_out && (contender.could_run || problem->cause == Cause::unusable))
        kept_out.emplace(std::move(contender), std::move(*problem));
    } else {
      open.push_back(std::move(contender));
    }
  }
  if (open.empty()) {
    if (kept_out) field.passed_over.push_back(std::move(*kept_out));
    return;
  }
  Contender& best = best_route(open, judge.is_nominal());
  best.is_fallback = lost_a_route && !open.front().route->device.is_native();
  best.has_faulty_route = std::ranges::any_of(
      chip.routes, [](const RouteEvidence* route) { return !route->device.faults.empty(); });
  for (const Contender& other : open) {
    if (&other != &best)
      field.rejected.push_back(
          {other.route->id, "another route to the same device as " + best.route->id});
  }
  field.contenders.push_back(std::move(best));
}

Field field_of(const Evidence& evidence, const Judge& judge, const Veto& veto, bool steady) {
  Field field;
  field.contenders.reserve(evidence.chips.size());
  for (const ChipEvidence& chip : evidence.chips) add_chip(field, chip, judge, veto);
  rank_contenders(field.contenders, steady);
  return field;
}

// Warns of backends with problems, since their devices might have been the better choice.
void warn_of_backends(const Machine& machine, const Constraints& constraints, Problems& warnings) {
  for (const Backend& backend : machine.backends) {
    const bool is_allowed =
        constraints.backends.empty() || std::ranges::count(constraints.backends, backend.name) > 0;
    const auto add = [&](const char* what, const Problem& problem) {
      warnings.emplace_back(backend.name + what + problem, problem.cause, backend.name);
    };
    for (const Problem& problem : backend.problems) {
      if (problem.cause == Cause::damaged_records) {
        warnings.push_back(problem);
      } else if (is_allowed && problem.cause == Cause::setting) {
        add(": ", problem);
      } else if (is_allowed && backend.state == State::failed) {
        add(" failed, so its devices were not considered: ", problem);
      } else if (is_allowed && backend.state == State::ready && is_fault(problem.cause) &&
                 problem.cause != Cause::access) {
        add(" had a problem, so it may have more devices: ", problem);
      }
    }
    if (is_allowed && backend.state == State::failed && backend.problems.empty())
      add(" failed, so its devices were not considered", "");
  }
}

void warn_of_suspect(const Evidence& evidence, const Contender& contender, Problems& warnings) {
  const std::string& id = contender.route->id;
  for (const Problem& ailment : contender.live->ailments)
    warnings.emplace_back(id + " needs attention: " + ailment, ailment.cause, id);
  for (const RouteEvidence* faulty :
       {contender.route, evidence.chip_of(*contender.route).native()}) {
    if (faulty == nullptr || faulty->device.faults.empty()) continue;
    const std::string& name = *faulty->device.faults.begin();
    const Cause cause = details_of(faulty->device, name).cause;
    const char* lead = cause == Cause::degraded
                           ? " needs attention: "
                           : " has a fault in something that this job does not use: ";
    warnings.emplace_back(faulty->id + lead + describe_fault(faulty->device, name), cause, id);
    return;
  }
}

void warn_of_chips(const Evidence& evidence, const Judge& judge, const Field& field,
                   const Team& team, Problems& warnings) {
  for (const auto& [contender, problem] : field.passed_over) {
    const std::string& id = contender.route->id;
    // Always warn of a faulty device: the fault may have removed the figures that would show its
    // speed.
    const bool is_faulty = is_fault(problem.cause);
    if (is_faulty || is_clearly_faster(contender, *team.back()))
      warnings.emplace_back(
          id + (is_faulty ? "" : " may be faster, but") + " was passed over: " + problem,
          problem.cause, id);
  }
  for (const Contender& contender : field.contenders) {
    const bool is_selected = std::ranges::count(team, &contender) > 0;
    const std::string& id = contender.route->id;
    if (is_selected) {
      std::ranges::move(judge.doubts_about(*contender.route), std::back_inserter(warnings));
      if (!contender.missing.empty())
        warnings.emplace_back(id + " cannot run " + join(contender.missing, ", "),
                              Cause::unsupported, id);
    }
    if (!contender.is_suspect || (!is_selected && is_clearly_faster(*team.back(), contender)))
      continue;
    warn_of_suspect(evidence, contender, warnings);
  }
}

class Choice {
 public:
  Choice(const Evidence& evidence, const Job& job, const Constraints& constraints,
         const LiveStates& live, const RankClaims& claims)
      : evidence_(evidence),
        job_(job),
        constraints_(constraints),
        claims_(claims),
        judge_(evidence, job, constraints, live) {}

  Selection among(const Veto& veto) const {
    Field field = field_of(evidence_, judge_, veto, constraints_.rank.has_value());
    Selection selection{.selected = {},
                        .reason = {},
                        .ranking = {},
                        .rejected = std::move(field.rejected),
                        .nominal = judge_.is_nominal()};
    warn_of_backends(*evidence_.machine, constraints_, selection.warnings);
    if (field.contenders.empty()) {
      selection.reason = selection.rejected.empty()
                             ? "no device was found"
                             : "no device qualifies" + reasons_in(selection.rejected);
      return selection;
    }
    const Team team =
        constraints_.rank ? team_of_rank(field, veto, selection) : place(field, judge_, selection);
    for (const Contender* member : team) selection.selected.push_back(member->route->id);
    if (team.empty()) {
      std::vector<Selection::Rejected> kept_out;
      kept_out.reserve(field.passed_over.size());
      for (const auto& [contender, problem] : field.passed_over)
        kept_out.push_back({contender.route->id, problem});
      selection.reason += reasons_in(kept_out);
    }
    if (!team.empty()) warn_of_chips(evidence_, judge_, field, team, selection.warnings);
    selection.ranking.reserve(field.contenders.size());
    for (Contender& contender : field.contenders)
      selection.ranking.push_back({contender.route->id, contender.time,
                                   std::move(contender.missing), contender.placed_bytes});
    return selection;
  }

 private:
  Team place(Field& field, const Judge& judge, Selection& selection) const {
    const std::uint64_t bytes = job_.memory_bytes > 0 ? judge.needed_bytes() : 0;
    return place_job(field.contenders, bytes, constraints_, judge.host_bytes(), selection.reason);
  }

  Team team_of_rank(Field& now, const Veto& veto, Selection& selection) const {
    Constraints when_idle = constraints_;
    when_idle.free_memory.clear();
    const LiveStates unasked;
    const Judge judge(evidence_, job_, when_idle, unasked);
    Field idle = field_of(evidence_, judge, veto, true);
    // Use the live ranking if the job fits only by the free memory that the host or a driver
    // reported.
    if (idle.contenders.empty()) idle.contenders = now.contenders;
    const Team team =
        constraints_.count > 1 ? place(idle, judge, selection) : peers_of_the_best(idle.contenders);
    Contender* own =
        team.empty() ? nullptr : place_rank(team, now.contenders, constraints_, claims_, selection);
    if (own == nullptr) return {};
    if (job_.memory_bytes > 0) own->placed_bytes = judge_.needed_bytes();
    return {own};
  }

  const Evidence& evidence_;
  const Job& job_;
  const Constraints& constraints_;
  const RankClaims& claims_;
  const Judge judge_;
};

}  // namespace

void check_headroom(double headroom) {
  if (!(headroom >= 0 && headroom < 1))
    throw InputError("the headroom must be at least 0 and below 1");
}

void check_steps(const Job& job) {
  for (const Step& step : job.steps) {
    if (!(step.count > 0 && step.count < 1e30))
      throw InputError("the count of " + step.what.operation +
                       " must be more than 0 and below 1e30");
  }
}

Fit fit_in(const ChipEvidence& chip, const RouteEvidence& route, std::uint64_t bytes,
           double headroom, std::optional<std::uint64_t> free_bytes) {
  std::optional<std::uint64_t> available;
  // An API may reach less than the chip has, and never more.
  for (const auto limit : {free_bytes, chip.memory_bytes, route.memory_bytes}) {
    if (limit) available = std::min(*limit, available.value_or(*limit));
  }
  if (!available) return {};
  *available -= static_cast<std::uint64_t>(headroom * static_cast<double>(*available));
  return {bytes <= *available, available, static_cast<std::int64_t>(*available - bytes)};
}

std::string choose_among_timed(const Evidence& evidence, const SupportRow& row) {
  const Job job{{{row.what}}};
  const Constraints constraints;
  const LiveStates unasked;
  const Judge judge(evidence, job, constraints, unasked, &row);
  const Field field = field_of(evidence, judge, {}, false);
  return field.contenders.empty() ? "" : field.contenders.front().route->id;
}

Selection choose(const Evidence& evidence, const Job& job, const Constraints& constraints,
                 const LiveStates& live, const RankClaims& claims) {
  check_constraints(job, constraints);
  const Choice choice(evidence, job, constraints, live, claims);
  if (constraints.count == 1 && !constraints.split && !constraints.rank) return choice.among({});

  // A route whose chip is a guess may be the same card as any other driver's. So when selecting
  // several devices, use only routes whose chip is certain or, failing that, a single driver's
  // routes.
  std::set<std::string> guessers;
  Selection sure = choice.among([&](const Device& device) {
    if (!device.properties.flag(guessed_chip_key)) return "";
    guessers.insert(driver_of(device));
    return "its driver does not tell it from another card, so it could be taken twice";
  });
  if (!sure.selected.empty()) return sure;
  for (const std::string& driver : guessers) {
    Selection through_one = choice.among([&](const Device& device) {
      const bool is_apart = driver_of(device) == driver || device.runs_on_cpu();
      return is_apart ? "" : "it could be a card that is taken by another route";
    });
    if (!through_one.selected.empty()) return through_one;
  }
  return sure;
}

}  // namespace sonde

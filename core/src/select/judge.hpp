// Whether one route can take a job, and how long it would take.
#pragma once

#include "select/contender.hpp"
#include "select/working_set.hpp"

namespace sonde {

// What a job with no steps is judged by: a large matmul, in each type that is asked for or in f32.
std::vector<Case> nominal_cases(const Constraints& constraints);

class Judge {
 public:
  // If `timed` is given, only its verified devices qualify, and its times are used.
  Judge(const Evidence& evidence, const Job& job, const Constraints& constraints,
        const LiveStates& live, const SupportRow* timed = nullptr);

  // Fills in the contender, and gives the reason to reject it if there is one. A route that is
  // rejected for its chip's state, its health or its memory still gets its time.
  std::optional<Problem> judge(const ChipEvidence& chip, Contender& contender) const;

  // What keeps any job off the route now: a mask, its chip's state, or a fault.
  std::optional<Problem> bar_to(const ChipEvidence& chip, Contender& contender) const;
  // The time of one run of the job's step number `step`.
  std::optional<Prediction> time_of_step(const RouteEvidence& route, std::size_t step) const;

  bool is_nominal() const { return nominal_; }
  std::uint64_t needed_bytes() const { return working_set_.needed_bytes(); }
  std::optional<std::uint64_t> host_bytes() const { return host_bytes_; }
  // The names of the device's faults in something that the job uses.
  std::vector<std::string> faults_in_the_way(const Device& device) const;
  // What is unknown of whether and how well the route runs the job.
  Problems doubts_about(const RouteEvidence& route) const;

 private:
  const ChipState& state_of(const ChipEvidence& chip) const;
  std::optional<std::uint64_t> free_bytes_of(const ChipEvidence& chip) const;
  std::string breach_of_constraints(const RouteEvidence& route) const;
  std::string why_unsupported(const RouteEvidence& route, const Query& query) const;
  std::string lack_of_support(Contender& contender) const;
  std::optional<Problem> obstacle_to(const ChipEvidence& chip, const RouteEvidence& route) const;
  std::optional<Problem> ill_health(const ChipEvidence& chip, Contender& contender) const;
  // A route whose chip is a guess may lead to any lookalike, so it takes the worst of their states.
  std::optional<Problem> bar_from_twins(Contender& contender) const;
  std::string lack_of_memory(const ChipEvidence& chip, Contender& contender) const;
  std::size_t preference_of(const RouteEvidence& route) const;
  std::optional<Prediction> time_of_steps(const Contender& contender) const;
  std::optional<Prediction> time_on(const Contender& contender) const;

  const Evidence& evidence_;
  const Job& job_;
  const Constraints& constraints_;
  const LiveStates& live_;
  const SupportRow* timed_;
  const ChipState unasked_;
  std::vector<Query> queries_;
  WorkingSet working_set_;
  std::vector<Case> nominal_cases_;
  std::map<std::string_view, std::uint64_t> stated_free_bytes_;  // By chip.
  bool nominal_ = true;
  std::optional<std::uint64_t> host_bytes_;
};

}  // namespace sonde

// A job's data: the memory that it needs, and whether it stays in a cache from step to step.
#pragma once

#include <sonde/selection.hpp>

#include "predict/route_evidence.hpp"

namespace sonde {

// One for each step.
std::vector<Query> queries_of(const Job& job);

class WorkingSet {
 public:
  WorkingSet(const Job& job, const std::vector<Query>& queries);

  // Whether the step's data comes from memory, though alone it would fit in the cache.
  bool is_cold_on(const RouteEvidence& route, const Step& step, const Query& query) const;

  std::uint64_t needed_bytes() const { return needed_bytes_; }
  // The part of those that holds the weights of each step's further repeats.
  std::uint64_t bytes_for_repeats() const { return bytes_for_repeats_; }

 private:
  double bytes_ = 0;  // All that the job touches.
  std::uint64_t needed_bytes_ = 0;
  std::uint64_t bytes_for_repeats_ = 0;
};

// The steps that have shapes, as they run on that route.
std::vector<Case> cases_as_run(const Job& job, const RouteEvidence& route);

}  // namespace sonde

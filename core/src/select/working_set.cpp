#include "select/working_set.hpp"

#include "select/selection.hpp"

namespace sonde {

std::vector<Query> queries_of(const Job& job) {
  std::vector<Query> queries;
  queries.reserve(job.steps.size());
  for (const Step& step : job.steps) queries.emplace_back(step.what);
  return queries;
}

WorkingSet::WorkingSet(const Job& job, const std::vector<Query>& queries) {
  double once = 0;
  double for_repeats = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Step& step = job.steps[i];
    const double copies = step.reuse ? 1 : std::max(step.count, 1.0);
    bytes_ += static_cast<double>(queries[i].footprint) * copies;
    once += static_cast<double>(queries[i].footprint);
    // A layer's activations make room for the next one's, but its weights stay.
    for_repeats += static_cast<double>(queries[i].kept_bytes) * (copies - 1);
  }
  const auto as_count = [](double bytes) {
    return static_cast<std::uint64_t>(std::min(bytes, 0x1p62));
  };
  // A job that states its memory knows how many of its repeats are layers.
  needed_bytes_ = job.memory_bytes > 0 ? std::max(job.memory_bytes, as_count(once))
                                       : as_count(once + for_repeats);
  bytes_for_repeats_ = std::min(as_count(for_repeats), needed_bytes_ - as_count(once));
}

bool WorkingSet::is_cold_on(const RouteEvidence& route, const Step& step,
                            const Query& query) const {
  return is_cold(step.what) ||
         (!step.reuse && query.footprint > 0 && !route.fits_in_cache(bytes_) &&
          route.fits_in_cache(static_cast<double>(query.footprint)));
}

std::vector<Case> cases_as_run(const Job& job, const RouteEvidence& route) {
  const std::vector<Query> queries = queries_of(job);
  const WorkingSet working_set(job, queries);
  std::vector<Case> cases;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Step& step = job.steps[i];
    if (step.what.shape.empty() ||
        (queries[i].operation == nullptr && route.goes_by_records(queries[i])))
      continue;
    cases.push_back(step.what);
    if (working_set.is_cold_on(route, step, queries[i]))
      cases.back().with[std::string(cold_attribute)] = 1;
  }
  return cases;
}

void add_transfers(Job& job) {
  const auto has_buffers = [](const Step& step) {
    return !step.what.shape.empty() && catalogued(step.what) != nullptr;
  };
  if (job.steps.empty() || !std::ranges::all_of(job.steps, has_buffers))
    throw InputError("to count transfers, give Sonde's own operations and their shapes");
  check_steps(job);
  const std::vector<Query> queries = queries_of(job);
  for (const Query& query : queries) {
    const std::uint64_t output = layout_of(query.what).output.bytes();
    job.bytes_to_device += query.footprint - output;
    job.bytes_to_host += output;
  }
  job.bytes_to_device += WorkingSet(job, queries).bytes_for_repeats();
}

}  // namespace sonde

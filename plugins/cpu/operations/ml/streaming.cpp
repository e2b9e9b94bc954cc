// The operations whose output has the shape of their input.
#include "routine.hpp"

namespace sonde::cpu::ml {
namespace {

constexpr std::size_t stretch_alignment = 64;

// Runs a kernel over [0, count). Each thread has its own scratch unless `scratch_stride` is 0.
void run_stretches(Team& team, StretchKernel kernel, Stretch whole, const BufferSet& set,
                   std::size_t count, std::size_t grain, std::byte* scratch,
                   std::size_t scratch_stride = 0) {
  for (std::size_t i = 0; i < set.inputs.size(); ++i) whole.inputs[i] = set.inputs[i].data();
  whole.output = set.output.data();
  team.for_chunks(count, grain, [&](std::size_t begin, std::size_t end, unsigned thread) {
    Stretch part = whole;
    part.begin = begin;
    part.end = end;
    part.scratch = scratch + thread * scratch_stride;
    kernel(part);
  });
}

std::size_t chunk_elements(const Problem& problem) {
  return round_up(problem.chunk_bytes() / bytes_of(problem.wanted.type), stretch_alignment);
}

}  // namespace

Routine elementwise_routine(const Problem& problem, StretchKernel kernel) {
  const Stretch whole{.past_cache = problem.past_cache()};
  return {0, [=, &team = problem.context.team, count = problem.layout.output.count,
              grain = chunk_elements(problem)](const BufferSet& set, std::byte* scratch) {
            run_stretches(team, kernel, whole, set, count, grain, scratch);
          }};
}

Routine row_routine(const Problem& problem, StretchKernel kernel) {
  Team& team = problem.context.team;
  const std::size_t rows = problem.wanted.shape[0];
  const Stretch whole{.columns = problem.wanted.shape[1], .past_cache = problem.past_cache()};
  const std::size_t grain = pieces_in(chunk_elements(problem), whole.columns);
  Spacing own;
  own.place(std::min(whole.columns, softmax_kept_columns) * problem.sum_bytes());
  return {team.size() * own.size(), [=, &team](const BufferSet& set, std::byte* scratch) {
            run_stretches(team, kernel, whole, set, rows, grain, scratch, own.size());
          }};
}

Routine batch_norm_routine(const Problem& problem) {
  constexpr std::size_t channel_grain = 4096;
  const Shape& shape = problem.wanted.shape;
  const Stretch whole{
      .columns = shape[2] * shape[3], .channels = shape[1], .past_cache = problem.past_cache()};
  return {2 * whole.channels * problem.sum_bytes(),
          [=, &team = problem.context.team, &kernels = problem.kernels,
           count = problem.layout.output.count,
           grain = chunk_elements(problem)](const BufferSet& set, std::byte* scratch) {
            run_stretches(team, kernels.fold_channels, whole, set, whole.channels, channel_grain,
                          scratch);
            run_stretches(team, kernels.batch_norm, whole, set, count, grain, scratch);
          }};
}

}  // namespace sonde::cpu::ml

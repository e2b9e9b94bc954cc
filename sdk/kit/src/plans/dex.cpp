#include <algorithm>

#include "plans.hpp"

namespace sonde::kit {
namespace {

// A thread for each market, with every input and then the output.
void plan_markets(Plan& plan) {
  const Shape& shape = plan.wanted.shape;
  std::vector<Buffer*> buffers;
  std::uint64_t words = 0;
  for (const BufferLayout& input : plan.layout().inputs) {
    buffers.push_back(plan.input(buffers.size()));
    words = std::max(words, input.count);
  }
  buffers.push_back(plan.output());
  plan.add_over(plan.wanted.operation, shape[0], buffers, {shape[0], shape[1], words});
}

void plan_twap(Plan& plan) {
  constexpr std::uint64_t longest_slice = 4096;
  const std::uint64_t markets = plan.wanted.shape[0];
  const std::uint64_t observations = plan.wanted.shape[1];
  // Enough slices to fill the device, until joining them takes as long as summing one.
  const std::uint64_t threads = plan.workbench.traits().resident_threads;
  std::uint64_t slices = divide_up(observations, longest_slice);
  while (slices * markets < threads && 4 * slices * slices <= observations) slices *= 2;

  Buffer* sums = plan.scratch(16 * slices * markets);
  const Shape parameters{markets, observations, markets * observations, slices};
  plan.add_over("twap_slices", markets * slices, {plan.input(0), plan.input(1), sums}, parameters);
  plan.add_over("twap", markets, {sums, plan.output()}, parameters);
}

}  // namespace

std::vector<PortableOperation> dex_plans() {
  return {{"swap", plan_markets, "swap"},
          {"twap", plan_twap, "twap"},
          {"order_match", plan_markets, "order_match"}};
}

}  // namespace sonde::kit

#include "ml.hpp"

#include <algorithm>

namespace sonde::kit {
namespace ml {
namespace {

// In the order of their numbers in kernels/ml/elementwise.h.
constexpr std::array<std::string_view, 7> elementwise_operations = {"add",  "sub",  "mul",    "div",
                                                                    "relu", "gelu", "sigmoid"};

void add_over_packs(Plan& plan, std::string_view kernel, std::vector<Buffer*> buffers,
                    std::vector<std::uint64_t> parameters) {
  constexpr std::uint64_t packs_in_group = 256;
  const std::uint64_t packs = divide_up(plan.layout().output.bytes(), 16);
  buffers.push_back(plan.output());
  parameters.insert(parameters.begin(), packs);
  plan.add(typed(kernel, plan.wanted.type), divide_up(packs, packs_in_group), std::move(buffers),
           parameters);
}

void plan_elementwise(Plan& plan) {
  const std::uint64_t number = std::ranges::find(elementwise_operations, plan.wanted.operation) -
                               elementwise_operations.begin();
  // Every binding needs a buffer of its own, even one that is never read.
  Buffer* second = plan.layout().inputs.size() > 1 ? plan.input(1) : plan.scratch(16);
  add_over_packs(plan, "elementwise", {plan.input(0), second}, {number});
}

void plan_batch_norm(Plan& plan) {
  require_countable(plan);
  const Shape& shape = plan.wanted.shape;
  add_over_packs(plan, "batch_norm",
                 {plan.input(0), plan.input(1), plan.input(2), plan.input(3), plan.input(4)},
                 {shape[1], shape[2] * shape[3]});
}

}  // namespace

void require_countable(const Plan& plan) {
  // The margin is for the threads of a last tile or part, which count past the end.
  constexpr std::uint64_t most = (std::uint64_t{1} << 32) - (1 << 24);
  std::uint64_t count = plan.layout().output.count;
  for (const BufferLayout& input : plan.layout().inputs) count = std::max(count, input.count);
  if (count > most) {
    throw PluginError(SONDE_UNSUPPORTED,
                      "the portable kernels count in 32 bits, and this shape has an array of " +
                          std::to_string(count) + " elements");
  }
}

}  // namespace ml

std::vector<PortableOperation> ml_plans() {
  std::vector<PortableOperation> plans = {
      {"matmul", ml::plan_matmul, "matmul"},
      {"matvec", ml::plan_matvec, "matvec"},
      {"conv2d", ml::plan_conv2d, "conv2d"},
      {"softmax", ml::plan_normalisation, "softmax"},
      {"layer_norm", ml::plan_normalisation, "layer_norm"},
      {"batch_norm", ml::plan_batch_norm, "batch_norm"},
      {"reduce_sum", ml::plan_reduction, "row_sum"},
      {"reduce_mean", ml::plan_reduction, "row_sum"},
      {"attention", ml::plan_attention, "attention"},
  };
  for (const std::string_view operation : ml::elementwise_operations) {
    plans.push_back({operation, ml::plan_elementwise, "elementwise"});
  }
  return plans;
}

}  // namespace sonde::kit

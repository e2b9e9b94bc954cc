#include "plans.hpp"

#include <algorithm>

namespace sonde::cpu::ml::onednn {
namespace {

constexpr float norm_epsilon = 1e-5F;

struct Request {
  const Api& api;
  DataType type;
  DataType output_type;
  Dimensions shape;

  Handle data() const { return api.tensor(type, shape); }
};

// `inputs` has the role of each of the operation's inputs. If the weights are `stored` in another
// layout than the primitive chose, they are reordered once, as a deployed model's are.
Plan primitive_plan(const Api& api, const Handle& descriptor, const std::vector<Role>& inputs,
                    const Handle& stored = {}) {
  if (const std::string code = api.implementation_of(descriptor);
      code.find("ref") != std::string::npos) {
    throw PluginError(SONDE_UNSUPPORTED, "oneDNN has only reference code (" + code +
                                             ") for this case on this processor");
  }
  const auto bind = [=, &api, primitive = api.primitive(descriptor)](const BufferSet& set,
                                                                     std::byte* room) {
    std::vector<Handle> memories;
    std::vector<Argument> arguments;
    const auto pass = [&](Role role, std::byte* data) {
      memories.push_back(api.memory(api.tensor_of(descriptor, role), data));
      arguments.push_back({role, memories.back().get()});
      return memories.back().get();
    };
    pass(destination, set.output.data());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] != weights || stored == nullptr) {
        pass(inputs[i], set.inputs[i].data());
        continue;
      }
      const Handle plain = api.memory(stored, set.inputs[i].data());
      api.execute(api.primitive(api.reorder(stored, api.tensor_of(descriptor, weights))),
                  {{source, plain.get()}, {destination, pass(weights, room)}});
    }
    return [&api, primitive, memories, arguments] { api.execute(primitive, arguments); };
  };
  return {api.scratch_bytes_of(descriptor),
          stored == nullptr ? 0 : api.bytes_in(api.tensor_of(descriptor, weights)), bind};
}

template <Constant algorithm>
Plan binary_plan(const Request& request) {
  return primitive_plan(request.api, request.api.binary(algorithm, request.data()),
                        {source, second_source});
}

template <int Renumbered::* algorithm>
Plan eltwise_plan(const Request& request) {
  const Api& api = request.api;
  return primitive_plan(api, api.eltwise(api.numbers().*algorithm, request.data()), {source});
}

template <Constant algorithm>
Plan reduction_plan(const Request& request) {
  const Api& api = request.api;
  if (request.shape[1] == 1)
    throw PluginError(SONDE_UNSUPPORTED, "oneDNN cannot reduce one column");
  const Handle sums = api.tensor(request.type, {request.shape[0], 1});
  return primitive_plan(api, api.reduction(algorithm, request.data(), sums), {source});
}

Plan softmax_plan(const Request& request) {
  return primitive_plan(request.api, request.api.softmax(request.data(), 1), {source});
}

Plan layer_norm_plan(const Request& request) {
  return primitive_plan(request.api, request.api.layer_norm(request.data(), norm_epsilon),
                        {source, scale, shift});
}

Plan batch_norm_plan(const Request& request) {
  return primitive_plan(request.api, request.api.batch_norm(request.data(), norm_epsilon),
                        {source, scale, shift, mean, variance});
}

Plan product_plan(const Request& request, std::int64_t m, std::int64_t n, std::int64_t k) {
  const Api& api = request.api;
  const Handle descriptor =
      api.matmul(api.tensor(request.type, {m, k}), api.tensor(request.type, {k, n}, {1, k}),
                 api.tensor(request.output_type, {m, n}));
  return primitive_plan(api, descriptor, {source, weights});
}

Plan matmul_plan(const Request& request) {
  return product_plan(request, request.shape[0], request.shape[1], request.shape[2]);
}

Plan matvec_plan(const Request& request) {
  return product_plan(request, 1, request.shape[0], request.shape[1]);
}

Plan conv2d_plan(const Request& request) {
  const Api& api = request.api;
  const Dimensions& shape = request.shape;
  const auto channels_last = [&](const Dimensions& nchw) {
    const std::int64_t line = nchw[3] * nchw[1];
    return api.tensor(request.type, nchw, {nchw[2] * line, 1, line, nchw[1]});
  };
  const std::int64_t side = shape[5];
  const Dimensions filters{shape[4], shape[1], side, side};
  const Handle descriptor = api.convolution(channels_last({shape[0], shape[1], shape[2], shape[3]}),
                                            api.any_layout(request.type, filters),
                                            channels_last({shape[0], shape[4], shape[2], shape[3]}),
                                            (side - 1) / 2, side / 2);
  return primitive_plan(api, descriptor, {source, weights}, channels_last(filters));
}

Plan fused_attention_plan(const Request& request) {
  // A graph does not say what code it chose, but it is made of these.
  product_plan(request, request.shape[2], request.shape[2], request.shape[3]);
  return attention_plan(request.api, request.type, request.shape);
}

struct PlanRow {
  std::string_view operation;
  Plan (*make)(const Request& request);
};

constexpr PlanRow plan_rows[] = {
    {"add", binary_plan<binary_add>},
    {"sub", binary_plan<binary_sub>},
    {"mul", binary_plan<binary_mul>},
    {"div", binary_plan<binary_div>},
    {"matmul", matmul_plan},
    {"matvec", matvec_plan},
    {"conv2d", conv2d_plan},
    {"relu", eltwise_plan<&Renumbered::relu>},
    {"gelu", eltwise_plan<&Renumbered::gelu_erf>},
    {"sigmoid", eltwise_plan<&Renumbered::logistic>},
    {"softmax", softmax_plan},
    {"layer_norm", layer_norm_plan},
    {"batch_norm", batch_norm_plan},
    {"reduce_sum", reduction_plan<reduction_sum>},
    {"reduce_mean", reduction_plan<reduction_mean>},
    {"attention", fused_attention_plan},
};

}  // namespace

Plan plan_for(const Api& api, const Case& wanted, const Layout& layout) {
  const auto* row = std::ranges::find(plan_rows, wanted.operation, &PlanRow::operation);
  return row->make(
      {api, wanted.type, layout.output.type, {wanted.shape.begin(), wanted.shape.end()}});
}

}  // namespace sonde::cpu::ml::onednn

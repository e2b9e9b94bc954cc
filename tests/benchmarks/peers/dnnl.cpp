// oneDNN through its own C++ interface, of either version, and none of Sonde's adapter.
#include <cmath>
#include <iostream>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>

#include "operations/ml/onednn/threads.hpp"
#include "peers.hpp"

namespace sonde::peers {
namespace {

using dnnl::algorithm;
using Tensor = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;
using Dims = dnnl::memory::dims;

constexpr auto inference = dnnl::prop_kind::forward_inference;

// Version 2 takes one descriptor for a source and destination of the same shape.
#if DNNL_VERSION_MAJOR == 2
#define SONDE_IN_AND_OUT(tensor) tensor
#else
#define SONDE_IN_AND_OUT(tensor) tensor, tensor
#endif

const std::map<std::string, algorithm> binaries{{"add", algorithm::binary_add},
                                                {"sub", algorithm::binary_sub},
                                                {"mul", algorithm::binary_mul},
                                                {"div", algorithm::binary_div}};
const std::map<std::string, algorithm> activations{{"relu", algorithm::eltwise_relu},
                                                   {"gelu", algorithm::eltwise_gelu_erf},
                                                   {"sigmoid", algorithm::eltwise_logistic}};
const std::map<std::string, algorithm> reductions{{"reduce_sum", algorithm::reduction_sum},
                                                  {"reduce_mean", algorithm::reduction_mean}};

Tensor floats(const Dims& dims, Tag tag) { return {dims, dnnl::memory::data_type::f32, tag}; }

class DnnlBench : public cpu::OperationBench {
 public:
  DnnlBench(cpu::Context& context, const Case& wanted)
      : OperationBench(context, wanted, {.uses_team = false}),
        shape_(wanted.shape.begin(), wanted.shape.end()) {
    for (const cpu::BufferSet& set : sets()) {
      calls_.emplace_back();
      plan(set);
    }
    for (const Call& call : calls_.front()) std::cerr << "oneDNN code: " << call.code << '\n';
  }

  double run(std::uint32_t iterations) override {
    threads_.place();
    return OperationBench::run(iterations);
  }

 private:
  using Buffers = std::vector<std::pair<int, const cpu::Buffer*>>;
  struct Call {
    dnnl::primitive primitive;
    std::unordered_map<int, dnnl::memory> arguments;
    std::string code;
  };

  template <class Primitive, class... Arguments>
  Call& add(const Buffers& buffers, const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR == 2
    const typename Primitive::primitive_desc made(typename Primitive::desc(arguments...), engine_);
#else
    const typename Primitive::primitive_desc made(engine_, arguments...);
#endif
    Call& call = calls_.back().emplace_back(Call{Primitive(made), {}, made.impl_info_str()});
    for (const auto& [role, buffer] : buffers) {
      const Tensor tensor = made.query_md(dnnl::query::exec_arg_md, role);
      call.arguments[role] = buffer != nullptr ? dnnl::memory(tensor, engine_, buffer->data())
                                               : dnnl::memory(tensor, engine_);
    }
    return call;
  }

  // The set's inputs in these roles, and its output.
  static Buffers as(const cpu::BufferSet& set, std::initializer_list<int> roles) {
    Buffers buffers{{DNNL_ARG_DST, &set.output}};
    for (const int role : roles) buffers.emplace_back(role, &set.inputs[buffers.size() - 1]);
    return buffers;
  }

  void plan(const cpu::BufferSet& set) {
    const std::string& name = wanted().operation;
    if (name == "matmul") return product(set, shape_[0], shape_[1], shape_[2]);
    if (name == "matvec") return product(set, 1, shape_[0], shape_[1]);
    if (name == "conv2d") return convolution(set);
    if (name == "attention") return attention(set);
    using Flags = dnnl::normalization_flags;
    const Flags affine = Flags::use_scale | Flags::use_shift;
    const Tensor data = floats(shape_, shape_.size() == 2 ? Tag::ab : Tag::nchw);
    if (binaries.contains(name)) {
      add<dnnl::binary>(as(set, {DNNL_ARG_SRC_0, DNNL_ARG_SRC_1}), binaries.at(name), data, data,
                        data);
    } else if (activations.contains(name)) {
      add<dnnl::eltwise_forward>(as(set, {DNNL_ARG_SRC}), inference, activations.at(name),
                                 SONDE_IN_AND_OUT(data), 0.0F, 0.0F);
    } else if (reductions.contains(name)) {
      add<dnnl::reduction>(as(set, {DNNL_ARG_SRC}), reductions.at(name), data,
                           floats({shape_[0], 1}, Tag::ab), 0.0F, 0.0F);
    } else if (name == "softmax") {
      softmax(as(set, {DNNL_ARG_SRC}), data, 1);
    } else if (name == "layer_norm") {
      add<dnnl::layer_normalization_forward>(
          as(set, {DNNL_ARG_SRC, DNNL_ARG_SCALE, DNNL_ARG_SHIFT}), inference,
          SONDE_IN_AND_OUT(data), 1e-5F, affine);
    } else {
      add<dnnl::batch_normalization_forward>(
          as(set, {DNNL_ARG_SRC, DNNL_ARG_SCALE, DNNL_ARG_SHIFT, DNNL_ARG_MEAN, DNNL_ARG_VARIANCE}),
          inference, SONDE_IN_AND_OUT(data), 1e-5F, affine | Flags::use_global_stats);
    }
  }

  void softmax(const Buffers& buffers, const Tensor& data, int axis) {
#if DNNL_VERSION_MAJOR == 2
    add<dnnl::softmax_forward>(buffers, inference, data, axis);
#else
    add<dnnl::softmax_forward>(buffers, inference, algorithm::softmax_accurate, data, data, axis);
#endif
  }

  void product(const cpu::BufferSet& set, std::int64_t m, std::int64_t n, std::int64_t k) {
    add<dnnl::matmul>(as(set, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS}), floats({m, k}, Tag::ab),
                      floats({k, n}, Tag::ba), floats({m, n}, Tag::ab));
  }

  void convolution(const cpu::BufferSet& set) {
    const std::int64_t side = shape_[5];
    const Dims filters{shape_[4], shape_[1], side, side};
    Call& call = add<dnnl::convolution_forward>(
        {{DNNL_ARG_SRC, &set.inputs[0]}, {DNNL_ARG_WEIGHTS, nullptr}, {DNNL_ARG_DST, &set.output}},
        inference, algorithm::convolution_direct,
        floats({shape_[0], shape_[1], shape_[2], shape_[3]}, Tag::nhwc), floats(filters, Tag::any),
        floats({shape_[0], shape_[4], shape_[2], shape_[3]}, Tag::nhwc), Dims{1, 1},
        Dims(2, (side - 1) / 2), Dims(2, side / 2));
    dnnl::memory plain(floats(filters, Tag::ohwi), engine_, set.inputs[1].data());
    dnnl::memory& preferred = call.arguments[DNNL_ARG_WEIGHTS];
    dnnl::reorder(plain, preferred).execute(stream_, plain, preferred);
  }

  // Unfused, which is all that version 2 can do.
  void attention(const cpu::BufferSet& set) {
    const Dims each{shape_[0] * shape_[1], shape_[2], shape_[3]};
    const Tensor data = floats(each, Tag::abc);
    const Tensor square = floats({each[0], each[1], each[1]}, Tag::abc);
    if (scores_.data() == nullptr) scores_ = context().arena.allocate(square.get_size());
    add<dnnl::eltwise_forward>(as(set, {DNNL_ARG_SRC}), inference, algorithm::eltwise_linear,
                               SONDE_IN_AND_OUT(data), static_cast<float>(1 / std::sqrt(each[2])),
                               0.0F);
    add<dnnl::matmul>(
        {{DNNL_ARG_SRC, &set.output}, {DNNL_ARG_WEIGHTS, &set.inputs[1]}, {DNNL_ARG_DST, &scores_}},
        data, floats({each[0], each[2], each[1]}, Tag::acb), square);
    softmax({{DNNL_ARG_SRC, &scores_}, {DNNL_ARG_DST, &scores_}}, square, 2);
    add<dnnl::matmul>(
        {{DNNL_ARG_SRC, &scores_}, {DNNL_ARG_WEIGHTS, &set.inputs[2]}, {DNNL_ARG_DST, &set.output}},
        square, data, data);
  }

  void step(const cpu::BufferSet& set) override {
    for (const Call& call : calls_[&set - sets().data()])
      call.primitive.execute(stream_, call.arguments);
    stream_.wait();
  }

  cpu::ml::onednn::OpenMpThreads threads_{
      plugin::Library({"libdnnl.so." + std::to_string(DNNL_VERSION_MAJOR)}), team()};
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  Dims shape_;
  cpu::Buffer scores_;
  std::vector<std::vector<Call>> calls_;  // For each set.
};

}  // namespace

std::unique_ptr<plugin::Bench> open_onednn(cpu::Context& context, const Case& wanted) {
  if (find_operation(wanted.operation)->category != "ml" || wanted.type != DataType::f32) {
    throw std::invalid_argument("onednn times the ml operations in f32");
  }
  return std::make_unique<DnnlBench>(context, wanted);
}

}  // namespace sonde::peers

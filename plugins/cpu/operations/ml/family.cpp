#include "family.hpp"

#include "onednn/bench.hpp"
#include "routine.hpp"

namespace sonde::cpu {
namespace ml {
namespace {

const Kernels& best_kernels([[maybe_unused]] const Isa& isa, DataType type) {
#ifdef __x86_64__
  if (isa.has_avx512() && isa.f16c) return avx512::kernels_for(type);
  if (isa.has_avx2() && isa.f16c) return avx2::kernels_for(type);
#endif
  return baseline::kernels_for(type);
}

const PackedKernels& best_packed(const Isa& isa, const Case& wanted) {
#ifdef __x86_64__
  if (isa.has_avx512() && (wanted.operation == "matmul" || wanted.operation == "conv2d")) {
    if (wanted.type == DataType::i8 && isa.avx512_vnni) return avx512_dot::vnni_kernels();
    if (wanted.type == DataType::bf16 && isa.avx512_bf16) return avx512_dot::bf16_kernels();
  }
#endif
  return best_kernels(isa, wanted.type).packed;
}

template <StretchKernel Kernels::* kernel>
Routine by_elements(const Problem& problem) {
  return elementwise_routine(problem, problem.kernels.*kernel);
}

template <StretchKernel Kernels::* kernel>
Routine by_rows(const Problem& problem) {
  return row_routine(problem, problem.kernels.*kernel);
}

Routine matmul_routine(const Problem& problem) {
  const Shape& shape = problem.wanted.shape;
  const Product product{shape[0], shape[1], shape[2]};
  return (is_thin(problem, product) ? thin_routine : packed_routine)(problem, product);
}

Routine matvec_routine(const Problem& problem) {
  return thin_routine(problem, {1, problem.wanted.shape[0], problem.wanted.shape[1]});
}

Routine sum_routine(const Problem& problem) { return reduction_routine(problem, 1); }
Routine mean_routine(const Problem& problem) {
  return reduction_routine(problem, 1.0 / problem.wanted.shape[1]);
}

struct RoutineRow {
  std::string_view operation;
  Routine (*make)(const Problem& problem);
};

constexpr RoutineRow routine_rows[] = {
    {"add", by_elements<&Kernels::add>},
    {"sub", by_elements<&Kernels::sub>},
    {"mul", by_elements<&Kernels::mul>},
    {"div", by_elements<&Kernels::div>},
    {"matmul", matmul_routine},
    {"matvec", matvec_routine},
    {"conv2d", conv2d_routine},
    {"relu", by_elements<&Kernels::relu>},
    {"gelu", by_elements<&Kernels::gelu>},
    {"sigmoid", by_elements<&Kernels::sigmoid>},
    {"softmax", by_rows<&Kernels::softmax>},
    {"layer_norm", by_rows<&Kernels::layer_norm>},
    {"batch_norm", batch_norm_routine},
    {"reduce_sum", sum_routine},
    {"reduce_mean", mean_routine},
    {"attention", attention_routine},
};

class RoutineBench : public OperationBench {
 public:
  RoutineBench(Context& context, const Case& wanted, Routine routine)
      : OperationBench(context, wanted, {.scratch_bytes = routine.scratch_bytes}),
        routine_(std::move(routine)),
        scratch_(context.arena.allocate(routine_.scratch_bytes)) {}

 private:
  void step(const BufferSet& set) override { routine_.step(set, scratch_.data()); }

  Routine routine_;
  Buffer scratch_;
};

class MlFamily : public Family {
 public:
  explicit MlFamily(Context& context) : context_(context) {}

  std::vector<plugin::Offer> offers() override {
    std::vector<plugin::Offer> all;
    for (const RoutineRow& row : routine_rows) {
      for (const DataType type : find_operation(row.operation)->types) {
        if (type == DataType::tf32 || type == DataType::fp8) continue;
        Case offered{std::string(row.operation), type};
        offered.implementation = best_packed(context_.isa, offered).implementation;
        all.push_back({"", offered});
        offered.implementation = onednn::implementation;
        if (onednn::may_run(context_.isa, type)) all.push_back({"", offered});
      }
    }
    return all;
  }

  std::unique_ptr<plugin::Bench> open(const Case& wanted) override {
    if (wanted.implementation == onednn::implementation) return onednn::open(context_, wanted);
    const Layout layout = layout_of(wanted);
    plugin::require_memory(layout.footprint(), context_.arena.available());
    const Problem problem{context_, wanted, layout, best_kernels(context_.isa, wanted.type),
                          best_packed(context_.isa, wanted)};
    const auto* row = std::ranges::find(routine_rows, wanted.operation, &RoutineRow::operation);
    return std::make_unique<RoutineBench>(context_, wanted, row->make(problem));
  }

 private:
  Context& context_;
};

}  // namespace
}  // namespace ml

std::unique_ptr<Family> ml_family(Context& context) {
  return std::make_unique<ml::MlFamily>(context);
}

}  // namespace sonde::cpu

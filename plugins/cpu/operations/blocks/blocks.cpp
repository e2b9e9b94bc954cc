#include "modmul.hpp"
#include "runtime/operation_bench.hpp"

namespace sonde::cpu {
namespace {

struct Multiplier {
  std::string_view name;
  ModmulKernel (*kernel)(DataType curve);
};

Multiplier best_multiplier([[maybe_unused]] const Isa& isa) {
#if defined(__x86_64__)
  if (isa.has_avx512() && isa.avx512_ifma) return {"avx512-ifma", ifma_modmul};
  if (isa.bmi2 && isa.adx) return {"mulx", mulx_modmul};
#endif
  return {"scalar", plain_modmul};
}

class ModmulBench : public OperationBench {
 public:
  ModmulBench(Context& shared, const Case& what, ModmulKernel kernel)
      : OperationBench(shared, what), kernel_(kernel) {}

 private:
  void step(const BufferSet& set) override {
    const Shape& shape = wanted().shape;
    const std::size_t size = prime_of(wanted().type).size;
    team().for_chunks(shape[0], 128, [&](std::uint64_t begin, std::uint64_t end, unsigned) {
      kernel_({set.in<std::uint64_t>(0) + begin * size, set.in<std::uint64_t>(1) + begin * size,
               set.out<std::uint64_t>() + begin * size, end - begin, shape[1]});
    });
  }

  ModmulKernel kernel_;
};

class Blocks : public Family {
 public:
  explicit Blocks(Context& context)
      : context_(context), multiplier_(best_multiplier(context.isa)) {}

  std::vector<plugin::Offer> offers() override {
    std::vector<plugin::Offer> all;
    for (const DataType curve : find_operation("modmul")->types) {
      all.push_back({"", {"modmul", curve, {}, std::string(multiplier_.name)}});
    }
    return all;
  }

  std::unique_ptr<plugin::Bench> open(const Case& wanted) override {
    return std::make_unique<ModmulBench>(context_, wanted, multiplier_.kernel(wanted.type));
  }

 private:
  Context& context_;
  Multiplier multiplier_;
};

}  // namespace

std::unique_ptr<Family> blocks_family(Context& context) {
  return std::make_unique<Blocks>(context);
}

}  // namespace sonde::cpu

#include "modmul.hpp"
#include "runtime/operation_bench.hpp"

namespace sonde::cpu {
namespace {

struct Multiplier {
  std::string_view name;
  ModmulKernel (*kernel)(DataType curve);
};

// There are two where the faster depends on the processor.
std::vector<Multiplier> multipliers_for([[maybe_unused]] const Isa& isa) {
  const Multiplier scalar{"scalar", plain_modmul};
#if defined(__x86_64__)
  if (isa.has_avx512() && isa.avx512_ifma) return {{"avx512-ifma", ifma_modmul}};
  if (isa.bmi2 && isa.adx) return {{"mulx", mulx_modmul}};
#elif defined(__aarch64__)
  if (isa.neon) return {{"neon", neon_modmul}, scalar};
#endif
  return {scalar};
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
      : context_(context), multipliers_(multipliers_for(context.isa)) {}

  std::vector<plugin::Offer> offers() override {
    std::vector<plugin::Offer> all;
    for (const DataType curve : find_operation("modmul")->types) {
      for (const Multiplier& multiplier : multipliers_)
        all.push_back({"", {"modmul", curve, {}, std::string(multiplier.name)}});
    }
    return all;
  }

  std::unique_ptr<plugin::Bench> open(const Case& wanted) override {
    const Multiplier& chosen = wanted.implementation == multipliers_.back().name
                                   ? multipliers_.back()
                                   : multipliers_.front();
    return std::make_unique<ModmulBench>(context_, wanted, chosen.kernel(wanted.type));
  }

 private:
  Context& context_;
  std::vector<Multiplier> multipliers_;
};

}  // namespace

std::unique_ptr<Family> blocks_family(Context& context) {
  return std::make_unique<Blocks>(context);
}

}  // namespace sonde::cpu

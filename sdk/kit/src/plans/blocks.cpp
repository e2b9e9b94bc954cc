#include <sonde/moduli.hpp>

#include "plans.hpp"

namespace sonde::kit {
namespace {

void plan_modmul(Plan& plan) {
  const Shape& shape = plan.wanted.shape;
  if (plan.layout().output.count >> 32 != 0) {
    throw PluginError(SONDE_UNSUPPORTED, "the portable modmul takes fewer than 2^32 words");
  }
  const Modulus& prime = prime_of(plan.wanted.type);
  std::vector<std::uint64_t> parameters{shape[0], shape[1], prime.negated_inverse() & 0xFFFFFFFF};
  for (std::size_t i = 0; i < prime.size; ++i) {
    parameters.insert(parameters.end(), {prime.words[i] & 0xFFFFFFFF, prime.words[i] >> 32});
  }
  const std::string wide = typed("modmul_wide", plan.wanted.type);
  plan.add_over(plan.workbench.can_run(wide) ? wide : typed("modmul", plan.wanted.type), shape[0],
                {plan.input(0), plan.input(1), plan.output()}, parameters);
}

}  // namespace

std::vector<PortableOperation> block_plans() { return {{"modmul", plan_modmul, "modmul"}}; }

}  // namespace sonde::kit

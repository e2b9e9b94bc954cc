#include "matrix.hpp"

#include <algorithm>
#include <sonde/kit/plan.hpp>

#include "compute_device.hpp"
#include "kernels/tiles.h"

namespace sonde::metal {
namespace {

class SimdgroupCases : public kit::OwnCases {
 public:
  SimdgroupCases(const Gpu& gpu, const kit::Traits& traits)
      : workgroups_(filling_threads(traits) / (TILE_SIMD_WIDTH * TILE_GROUPS_IN_WORKGROUP)) {
    if (!gpu.has_simdgroup_matrix()) return;
    offer(DataType::f16);
    if (gpu.has_bf16()) offer(DataType::bf16);
  }

  std::vector<plugin::Offer> offers() override { return offers_; }

  std::unique_ptr<plugin::Bench> open(kit::Workbench& workbench, const Case& wanted) override {
    const auto is_wanted = [&](const plugin::Offer& offered) {
      const Case& what = offered.what;
      return what.operation == wanted.operation && what.type == wanted.type &&
             what.shape == wanted.shape && what.implementation == wanted.implementation;
    };
    if (std::ranges::none_of(offers_, is_wanted)) {
      throw PluginError(SONDE_UNSUPPORTED,
                        wanted.implementation + " does not run this case of " + wanted.operation);
    }
    return kit::open_planned(workbench, wanted, [&](kit::Plan& plan) {
      plan.repeat = kit::Repeat::in_kernel;
      plan.add(kit::typed(wanted.operation, wanted.type), workgroups_,
               {plan.input(0), plan.input(1), plan.output()});
    });
  }

 private:
  void offer(DataType type) {
    constexpr std::uint64_t m = TILE_ROWS * TILE_SIDE;
    constexpr std::uint64_t n = TILE_COLUMNS * TILE_SIDE;
    const Shape shape{workgroups_ * TILE_GROUPS_IN_WORKGROUP, m * n, m, n, TILE_SIDE, TILE_STEPS};
    offers_.push_back({SONDE_CEILING_MATRIX + std::string(name_of(type)),
                       {"tile_product", type, shape, "simdgroup-matrix"}});
  }

  std::uint64_t workgroups_;
  std::vector<plugin::Offer> offers_;
};

}  // namespace

std::unique_ptr<kit::OwnCases> matrix_cases(const Gpu& gpu, const kit::Traits& traits) {
  return std::make_unique<SimdgroupCases>(gpu, traits);
}

}  // namespace sonde::metal

#include "matrix.hpp"

#include <sonde/kit/case_list.hpp>

#include "compute_device.hpp"
#include "kernels/tiles.h"

namespace sonde::metal {
namespace {

std::unique_ptr<plugin::Bench> open_tiles(kit::Workbench& workbench, const Case& wanted) {
  return kit::open_planned(workbench, wanted, [&](kit::Plan& plan) {
    plan.repeat = kit::Repeat::in_kernel;
    plan.add(kit::typed(wanted.operation, wanted.type), wanted.shape[0] / TILE_GROUPS_IN_WORKGROUP,
             {plan.input(0), plan.input(1), plan.output()});
  });
}

}  // namespace

std::unique_ptr<kit::OwnCases> matrix_cases(const Gpu& gpu, const kit::Traits& traits) {
  constexpr std::uint64_t m = TILE_ROWS * TILE_SIDE;
  constexpr std::uint64_t n = TILE_COLUMNS * TILE_SIDE;
  // A group's output is its whole tile, and not a sum for each thread.
  const Shape shape{filling_threads(traits) / TILE_SIMD_WIDTH, m * n, m, n, TILE_SIDE, TILE_STEPS};
  auto cases = std::make_unique<kit::CaseList>();
  for (const DataType type : {DataType::f32, DataType::f16, DataType::bf16}) {
    if (!gpu.has_simdgroup_matrix() || (type == DataType::bf16 && !gpu.has_bf16())) continue;
    cases->add({SONDE_CEILING_MATRIX + std::string(name_of(type)),
                {"tile_product", type, shape, "simdgroup-matrix"}},
               open_tiles);
  }
  return cases;
}

}  // namespace sonde::metal

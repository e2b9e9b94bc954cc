// The matrix.TYPE and matrix.TYPE.sparse ceilings, on the kernels of kernels/matrix.hip.
#include "architecture.hpp"
#include "device.hpp"
#include "kernels/wave_tiles.hpp"

namespace sonde::rocm {
namespace {

kit::TileKernel tile_kernel(const Card& card, DataType type, const MatrixInstruction& instruction) {
  const auto& [family, lanes, k] = instruction;
  // Four waves for each SIMD: a compute unit has four of 16 lanes, or on RDNA two of 32.
  const std::uint64_t workgroups = std::uint64_t{card.compute_units} * (lanes == 64 ? 4 : 1);
  return {.name = kit::typed(family, type) + "_k" + std::to_string(k),
          .implementation = family,
          .workgroups = workgroups,
          .workgroup_threads = tiles::block_threads,
          .threads = lanes,
          .m = tiles::a_fragments * tiles::fragment_rows,
          .n = tiles::b_fragments * tiles::fragment_rows,
          .k = k,
          .steps = tiles::steps};
}

void add_sparse_ceiling(kit::CaseList& cases, DataType type, const kit::TileKernel& kernel) {
  const std::uint64_t waves = kernel.workgroups * tiles::block_threads / kernel.threads;
  const Case what{"sparse_product",
                  type,
                  {waves, kernel.threads, kernel.m, kernel.n, kernel.k, kernel.steps},
                  kernel.implementation};
  const auto planner = [kernel](kit::Plan& plan) {
    plan.repeat = kit::Repeat::in_kernel;
    plan.add(kernel.name, kernel.workgroups, {plan.input(0), plan.input(1), plan.output()});
  };
  cases.add({SONDE_CEILING_MATRIX + std::string(name_of(type)) + ".sparse", what, SONDE_CASE_FULL},
            [planner](kit::Workbench& workbench, const Case& wanted) {
              return kit::open_planned(workbench, wanted, planner);
            });
}

}  // namespace

void add_matrix_cases(kit::CaseList& cases, const Card& card) {
  // Both the code and the real processor must have the instruction.
  for (const DataType type : find_operation("tile_product")->types) {
    const auto dense = matrix_instruction(card.code_processor(), type);
    if (dense && matrix_instruction(card.processor(), type))
      cases.add_matrix_ceiling(type, tile_kernel(card, type, *dense));
    const auto sparse = sparse_instruction(card.code_processor(), type);
    if (sparse && sparse_instruction(card.processor(), type))
      add_sparse_ceiling(cases, type, tile_kernel(card, type, *sparse));
  }
}

}  // namespace sonde::rocm

// Chooses, for each type, the one matrix instruction that is the card's fastest.
#include <algorithm>
#include <array>

#include "architecture.hpp"
#include "kernels/tiles.hpp"
#include "own_cases.hpp"

namespace sonde::cuda {
namespace {

struct MatrixKernel {
  DataType type;
  int first_capability;
  int last_capability;
  std::string_view name;  // In kernels/matrix.cu.
  tiles::Tile tile;
};

constexpr int newest = 999;

// The first row that fits wins. mma.sync reaches under two thirds of Hopper's peak, and between
// sm_90 and sm_120 its fp8 form is carried out in f16.
constexpr auto matrix_kernels = std::to_array<MatrixKernel>({
    {DataType::f16, 90, 90, "wgmma_f16", tiles::of_warpgroup(64)},
    {DataType::bf16, 90, 90, "wgmma_bf16", tiles::of_warpgroup(64)},
    {DataType::tf32, 90, 90, "wgmma_tf32", tiles::of_warpgroup(32)},
    {DataType::fp8, 90, 90, "wgmma_fp8", tiles::of_warpgroup(128)},
    {DataType::i8, 90, 90, "wgmma_i8", tiles::of_warpgroup(128)},
    {DataType::f64, 90, 90, "m16n8k8_f64", tiles::of_warp(16, 8)},
    {DataType::f16, 80, newest, "m16n8k16_f16", tiles::of_warp(16, 16)},
    {DataType::bf16, 80, newest, "m16n8k16_bf16", tiles::of_warp(16, 16)},
    {DataType::tf32, 80, newest, "m16n8k8_tf32", tiles::of_warp(16, 8)},
    {DataType::fp8, 89, 89, "m16n8k32_fp8", tiles::of_warp(16, 32)},
    {DataType::fp8, 120, newest, "m16n8k32_fp8", tiles::of_warp(16, 32)},
    {DataType::i8, 80, newest, "m16n8k32_i8", tiles::of_warp(16, 32)},
    {DataType::f64, 80, newest, "m8n8k4_f64", tiles::of_warp(8, 4)},
    {DataType::f16, 75, 75, "m16n8k8_f16", tiles::of_warp(16, 8)},
    {DataType::i8, 75, 75, "m8n8k16_i8", tiles::of_warp(8, 16)},
});

const MatrixKernel* matrix_kernel_for(const Card& card, DataType type) {
  if (support_for(card, type) != plugin::TypeSupport::matrix) return nullptr;
  const auto* found = std::ranges::find_if(matrix_kernels, [&](const MatrixKernel& kernel) {
    return kernel.type == type && card.capability >= kernel.first_capability &&
           card.capability <= kernel.last_capability;
  });
  return found == matrix_kernels.end() ? nullptr : found;
}

}  // namespace

void add_matrix_cases(kit::CaseList& cases, const Card& card) {
  for (const DataType type : find_operation("tile_product")->types) {
    const MatrixKernel* kernel = matrix_kernel_for(card, type);
    if (kernel == nullptr) continue;
    const auto& [threads, m, n, k, steps, blocks_per_unit] = kernel->tile;
    cases.add_matrix_ceiling(
        type, {std::string(kernel->name), kernel->name.starts_with("wgmma") ? "wgmma" : "mma.sync",
               std::uint64_t{card.units} * blocks_per_unit, tiles::block_threads, threads, m, n, k,
               steps});
  }
}

}  // namespace sonde::cuda

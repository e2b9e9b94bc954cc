// The ceilings of the arithmetic units.
#include "ceilings/offers.hpp"

namespace sonde::cpu {
namespace {

constexpr std::uint64_t groups_per_thread = 64;
constexpr std::uint64_t steps_per_iteration = 32;

struct Purpose {
  std::string ceiling;
  const char* workload;
  std::uint32_t flags = SONDE_CASE_FULL;
};

Purpose purpose_of(const ChainKernel& kernel) {
  const std::string compute = SONDE_CEILING_COMPUTE + std::string(name_of(kernel.type));
  switch (kernel.kind) {
    case Chain::dot: return {SONDE_CEILING_COMPUTE "i8", "dot_ring", 0};
    case Chain::divide: return {compute + ".divide", "divide_chain"};
    case Chain::root: return {compute + ".sqrt", "sqrt_chain"};
    case Chain::quotient: return {SONDE_CEILING_COMPUTE "i64.divide", "quotient_chain"};
    case Chain::aes: return {SONDE_CEILING_CRYPTO "aes128", "aes_chain"};
    case Chain::crc: return {SONDE_CEILING_CRYPTO "crc32c", "crc_chain"};
    case Chain::multiply_add: break;
  }
  if (kernel.type == DataType::u8) return {SONDE_CEILING_COMPUTE "i8.multiply", "mad_ring"};
  if (kernel.type == DataType::i16) return {compute, "mad_ring"};
  return {compute, is_float(kernel.type) ? "fma_chain" : "mad_ring", 0};
}

Purpose purpose_of(const TileKernel& tile) {
  const std::string name = (tile.matrix_unit ? SONDE_CEILING_MATRIX : SONDE_CEILING_COMPUTE) +
                           std::string(name_of(tile.type));
  if (tile.mixed) return {name + ".mixed", "tile_product"};
  if (tile.type == DataType::i16) return {name + ".dot", "tile_product"};
  return {name, "tile_product", 0};
}

// Counters are two lines apart, since lines are fetched in pairs.
void add_atomics(Ceilings& ceilings, Crew& crew) {
  const std::uint64_t adders = 8 * crew.cpus.size();
  const auto add = [&](const char* ceiling, std::uint64_t counters) {
    ceilings.add(
        ceiling,
        {"atomic_add", DataType::u32, {adders, counters, 32, steps_per_iteration}, "scalar"}, crew,
        SONDE_CASE_FULL, open_atomics);
  };
  add(SONDE_CEILING_ATOMIC_ADD, adders);
  if (crew.cpus.size() > 1) add(SONDE_CEILING_ATOMIC_ADD ".contended", 1);
}

}  // namespace

void add_compute(Ceilings& ceilings, Crew& crew) {
  const std::uint64_t groups = groups_per_thread * crew.cpus.size();
  for (const KernelSet& set : ceilings.sets()) {
    const auto add = [&](const auto& kernel, Shape shape, auto open) {
      auto [ceiling, workload, flags] = purpose_of(kernel);
      ceilings.add(std::move(ceiling),
                   {workload, kernel.type, std::move(shape), std::string(set.name)}, crew, flags,
                   [&kernel, open](const Site& site, const Case& wanted) {
                     return open(site, wanted, kernel);
                   });
    };
    for (const ChainKernel& kernel : set.chains) {
      const std::uint64_t lanes = groups * kernel.vector_bytes / lane_bytes(kernel);
      add(kernel, {lanes, kernel.chains, steps_per_iteration}, open_chains);
    }
    for (const TileKernel& tile : set.tiles) {
      const std::uint64_t k = tile.k_words * 4 / bytes_of(tile.type);
      add(tile, {groups, 1, tile.m, tile.n, k, steps_per_iteration}, open_tiles);
    }
  }
  add_atomics(ceilings, crew);
}

}  // namespace sonde::cpu

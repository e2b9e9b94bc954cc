// Compiled once for each instruction set, which SONDE_LANES_NAME names.
#include "hashes.hpp"
#include "markets.hpp"
#include "transforms.hpp"

#define SONDE_TABLE_OF_(name) name##_kernels
#define SONDE_TABLE_OF(name) SONDE_TABLE_OF_(name)

namespace sonde::cpu::integer {

using namespace SONDE_LANES_NAME;

constinit const Kernels SONDE_TABLE_OF(SONDE_LANES_NAME){
    .name = vector_name,
    .vector_bytes = vector_bytes,
    .sha256 = hash_messages<sha256::Hash>,
    .keccak256 = hash_messages<keccak256::Hash>,
    .merkle_parents = merkle_parents,
    .poseidon = poseidon::permute,
    .babybear = {transform_pass<babybear::Arithmetic>, multiply_pointwise<babybear::Arithmetic>},
    .goldilocks = {transform_pass<goldilocks::Arithmetic>,
                   multiply_pointwise<goldilocks::Arithmetic>},
    .swap = swap_strip,
    .sum_prices = sum_prices,
    .average_prices = average_prices,
    .match_orders = match_strip,
};

}  // namespace sonde::cpu::integer

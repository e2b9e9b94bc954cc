// Keccak where NEON has the three-way logical instructions that came with SHA-3's.
#include "kernels.hpp"
#include "lanes/hashes.hpp"

namespace sonde::cpu::integer {

void neon_sha3_digests(const std::byte* messages, std::uint64_t bytes, std::uint64_t count,
                       std::byte* digests) {
  neon_sha3::hash_messages<neon_sha3::keccak256::Hash>(messages, bytes, count, digests);
}

}  // namespace sonde::cpu::integer

#include <cstring>
#include <sonde/hashes.hpp>

#include "operations/integer/benches.hpp"

namespace sonde::cpu::integer {
namespace {

class DigestBench : public OperationBench {
 public:
  DigestBench(Context& context, const Case& wanted, DigestKernel kernel)
      : OperationBench(context, wanted), kernel_(kernel) {}

 private:
  void step(const BufferSet& set) override {
    const Shape& shape = wanted().shape;
    team().for_chunks(shape[0], message_grain(shape, team().size()),
                      [&](std::uint64_t begin, std::uint64_t end, unsigned) {
                        kernel_(set.in<std::byte>(0) + begin * shape[1], shape[1], end - begin,
                                set.out<std::byte>() + begin * digest_bytes);
                      });
  }

  DigestKernel kernel_;
};

class MerkleBench : public OperationBench {
 public:
  MerkleBench(Context& context, const Case& wanted, DigestKernel kernel)
      : OperationBench(context, wanted), kernel_(kernel), levels_(merkle_levels(wanted.shape[0])) {}

 private:
  void step(const BufferSet& set) override {
    constexpr std::uint64_t grain = 256;
    constexpr std::uint64_t pair_bytes = 2 * digest_bytes;
    const auto* children = set.in<std::byte>(0);
    for (const MerkleLevel& level : levels_) {
      std::byte* parents = set.out<std::byte>() + level.first * digest_bytes;
      const std::uint64_t pairs = level.children / 2;
      team().for_chunks(pairs, grain, [&](std::uint64_t begin, std::uint64_t end, unsigned) {
        kernel_(children + begin * pair_bytes, pair_bytes, end - begin,
                parents + begin * digest_bytes);
      });
      if (pairs < level.nodes())
        std::memcpy(parents + pairs * digest_bytes, children + pairs * pair_bytes, digest_bytes);
      children = parents;
    }
  }

  DigestKernel kernel_;
  std::vector<MerkleLevel> levels_;
};

class PoseidonBench : public OperationBench {
 public:
  PoseidonBench(Context& context, const Case& wanted, const Kernels& kernels)
      : OperationBench(context, wanted), kernels_(kernels) {}

 private:
  void step(const BufferSet& set) override {
    constexpr std::uint64_t grain = 128;
    constexpr std::uint64_t state_bytes = poseidon_width * sizeof(std::uint32_t);
    team().for_chunks(
        wanted().shape[0], grain, [&](std::uint64_t begin, std::uint64_t end, unsigned) {
          kernels_.poseidon(constants_.data(), set.in<std::byte>(0) + begin * state_bytes,
                            end - begin, set.out<std::byte>() + begin * state_bytes);
        });
  }

  Kernels kernels_;
  PoseidonConstants constants_ = poseidon_kernel_constants();
};

}  // namespace

std::unique_ptr<plugin::Bench> open_digests(Context& context, const Case& wanted,
                                            const Kernels& kernels) {
  return std::make_unique<DigestBench>(
      context, wanted, wanted.operation == "sha256" ? kernels.sha256 : kernels.keccak256);
}

std::unique_ptr<plugin::Bench> open_merkle_root(Context& context, const Case& wanted,
                                                const Kernels& kernels) {
  return std::make_unique<MerkleBench>(context, wanted, kernels.merkle_parents);
}

std::unique_ptr<plugin::Bench> open_poseidon(Context& context, const Case& wanted,
                                             const Kernels& kernels) {
  return std::make_unique<PoseidonBench>(context, wanted, kernels);
}

}  // namespace sonde::cpu::integer

// Latency ceilings.
#include <sonde/workloads.hpp>

#include "ceilings/benches.hpp"

namespace sonde::cpu {
namespace {

// A node holds the next one's address, so that a hop is one load and nothing else.
class ChaseBench : public CeilingBench {
 public:
  ChaseBench(const Site& site, const Case& wanted, const MemoryKernels& kernels)
      : CeilingBench(site, wanted),
        stride_(wanted.shape[1]),
        nodes_(arena_.allocate(wanted.shape[0] * stride_, team_)),
        at_(nodes_.data()) {
    const auto count = static_cast<std::uint32_t>(wanted.shape[0]);
    // Written past the caches, where ordinary stores would leave the last nodes.
    site.context.team.for_chunks(count, 4096, [&](std::uint64_t node, std::uint64_t end, unsigned) {
      for (; node < end; ++node) {
        kernels.link(nodes_.data() + node * stride_,
                     nodes_.data() + next_node(node, count) * stride_);
      }
      std::atomic_thread_fence(std::memory_order_seq_cst);
    });
    const CacheSizes& caches = site.context.caches;
    if (nodes_.size() <= caches.l2_bytes + caches.l3_bytes) {
      team_.run([&](unsigned) { follow(2 * std::uint64_t{count}); });
    }
  }

  double run(std::uint32_t iterations) override {
    auto* ends = output_.as<std::uint32_t>();
    ends[0] = (at_ - nodes_.data()) / stride_;
    const double seconds = team_.time([&] { follow(wanted_.shape[2] * iterations); });
    ends[1] = (at_ - nodes_.data()) / stride_;
    return seconds;
  }

 private:
  void follow(std::uint64_t hops) {
    const std::byte* at = at_;
    for (; hops > 0; --hops) at = *reinterpret_cast<const std::byte* const*>(at);
    at_ = at;
  }

  std::uint64_t stride_;
  Buffer nodes_;
  const std::byte* at_;
};

// Starting a job on every thread, and waiting for all of them.
class LaunchBench : public CeilingBench {
 public:
  LaunchBench(const Site& site, const Case& wanted) : CeilingBench(site, wanted) {}

  double run(std::uint32_t iterations) override {
    std::uint32_t& counter = *output_.as<std::uint32_t>();
    counter = 0;
    const auto job = [&counter, last = team_.size() - 1](unsigned thread) {
      if (thread == last) ++counter;
    };
    return team_.time([&] {
      for (std::uint32_t i = 0; i < iterations; ++i) team_.run(job);
    });
  }
};

}  // namespace

BenchPointer open_chase(const Site& site, const Case& wanted, const MemoryKernels& kernels) {
  return std::make_unique<ChaseBench>(site, wanted, kernels);
}

BenchPointer open_launch(const Site& site, const Case& wanted) {
  return std::make_unique<LaunchBench>(site, wanted);
}

}  // namespace sonde::cpu

// Copies from this card to the first other one that it can reach directly and that is free.
#include <algorithm>

#include "own_cases.hpp"

namespace sonde::cuda {
namespace {

std::vector<const Card*> peers_of(const CudaDevice& device) {
  std::vector<const Card*> peers;
  for (const Card& other : device.visible_cards()) {
    if (&other != &device.card() && device.card().can_access(other) == true)
      peers.push_back(&other);
  }
  return peers;
}

class PeerBench : public plugin::Bench {
 public:
  PeerBench(CudaDevice& device, const Card& peer, kit::Workbench& workbench, const Case& wanted)
      : device_(device),
        peer_(peer.identity.key()),
        peer_bench_(peer_, workbench.memory_bytes()),
        layout_(layout_of(wanted).inputs[0]),
        from_(workbench.allocate(layout_.bytes())),
        to_(peer_bench_.allocate(layout_.bytes())) {
    workbench.fill(*from_, wanted.seed, 0, layout_);
    // Without this, the driver would copy through the host's memory.
    const Runtime& cuda = device.context().cuda;
    const Context::Scope scope(device.context());
    const CUresult result = cuda.cuCtxEnablePeerAccess(peer_.context().handle(), 0);
    if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) cuda.check(result, "reaching a peer");
  }

  double run(std::uint32_t iterations) override {
    const Context& context = device_.context();
    return device_.stream().time([&] {
      for (std::uint32_t i = 0; i < iterations; ++i) {
        context.call("copying to a peer", context.cuda.cuMemcpyPeerAsync, address_of(*to_),
                     peer_.context().handle(), address_of(*from_), context.handle(),
                     layout_.bytes(), device_.stream().handle());
      }
    });
  }

  void read(std::uint64_t offset, std::span<std::byte> to) override {
    peer_bench_.read(*to_, offset, to);
  }

 private:
  CudaDevice& device_;
  CudaDevice peer_;
  kit::Workbench peer_bench_;
  BufferLayout layout_;
  std::unique_ptr<kit::Buffer> from_;
  std::unique_ptr<kit::Buffer> to_;
};

}  // namespace

Offers peer_offers(const CudaDevice& device, std::uint64_t memory_bytes) {
  if (peers_of(device).empty()) return {};
  // Enough that starting a copy is a small part of it, even over NVLink.
  const std::uint64_t words = std::clamp<std::uint64_t>(memory_bytes / 2, 1 << 20, 256 << 20) / 4;
  return {{SONDE_CEILING_PEER, {"transfer", DataType::u32, {words}, "peer-copy"}}};
}

OpenBench open_peer(CudaDevice& device, kit::Workbench& workbench, const Case& wanted) {
  std::string reason;
  for (const Card* peer : peers_of(device)) {
    try {
      return std::make_unique<PeerBench>(device, *peer, workbench, wanted);
    } catch (const PluginError& error) {
      if (error.status() != SONDE_BUSY && error.status() != SONDE_NO_MEMORY) throw;
      reason = error.what();
    }
  }
  throw PluginError(SONDE_UNSUPPORTED, "no peer is free: " + reason);
}

}  // namespace sonde::cuda

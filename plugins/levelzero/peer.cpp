// transfer.peer. Memory is valid only in its own context, so the peer is not opened: this device's
// context spans the driver's devices, and allocates there.
#include "compute_device.hpp"

namespace sonde::levelzero {
namespace {

class PeerCopy : public plugin::Bench {
 public:
  PeerCopy(kit::Workbench& workbench, const Case& wanted, std::unique_ptr<Memory> remote)
      : workbench_(workbench),
        input_(layout_of(wanted).inputs[0]),
        local_(workbench.allocate(input_.bytes())),
        remote_(std::move(remote)) {
    workbench.fill(*local_, wanted.seed, 0, input_);
  }

  double run(std::uint32_t iterations) override {
    return workbench_.device().copy(*local_, *remote_, input_.bytes(), iterations);
  }

  void read(std::uint64_t offset, std::span<std::byte> to) override {
    workbench_.read(*remote_, offset, to);
  }

 private:
  kit::Workbench& workbench_;
  BufferLayout input_;
  std::unique_ptr<kit::Buffer> local_;
  std::unique_ptr<Memory> remote_;
};

// A copy to another tile of this card would cross no link between cards, so those come last.
std::vector<Device> peers_of(const Context& context) {
  const Device& own = context.device;
  if (own.is_integrated()) return {};
  std::vector<Device> peers;
  std::vector<Device> tiles;
  for (const Device& other : list_devices(context.api).devices) {
    if (!other.is_integrated() && can_access(context.api, own, other) == true)
      (other.pci_address == own.pci_address ? tiles : peers).push_back(other);
  }
  peers.insert(peers.end(), tiles.begin(), tiles.end());
  return peers;
}

std::unique_ptr<Memory> allocate_on_first_with_room(const Context& context,
                                                    std::span<const Device> peers,
                                                    std::uint64_t bytes) {
  for (const Device& peer : peers) {
    try {
      return std::make_unique<Memory>(context, &peer, bytes);
    } catch (const PluginError& error) {
      if (error.status() != SONDE_NO_MEMORY) throw;
    }
  }
  throw PluginError(SONDE_UNSUPPORTED, "no peer has room");
}

}  // namespace

void add_peer_case(kit::CaseList& cases, const Context& context, std::uint64_t memory_bytes) {
  std::vector<Device> peers = peers_of(context);
  if (peers.empty()) return;
  // Enough that starting a copy is a small part of it, even over Xe Link.
  std::uint64_t bytes = std::clamp<std::uint64_t>(memory_bytes / 2, 1 << 20, 256 << 20);
  if (const std::uint64_t limit = largest_buffer(context.device)) bytes = std::min(bytes, limit);
  cases.add(
      {SONDE_CEILING_PEER, {"transfer", DataType::u32, {bytes / 4}, "peer-copy"}},
      [&context, peers = std::move(peers), bytes](kit::Workbench& workbench, const Case& wanted) {
        return std::make_unique<PeerCopy>(workbench, wanted,
                                          allocate_on_first_with_room(context, peers, bytes));
      });
}

}  // namespace sonde::levelzero

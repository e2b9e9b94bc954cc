// An open card, as the kit sees it.
#pragma once

#include <sonde/kit/stream_device.hpp>

#include "cards.hpp"
#include "modules.hpp"
#include "stream.hpp"

namespace sonde::cuda {

class CudaDevice : public kit::StreamDevice {
 public:
  explicit CudaDevice(const std::string& key);
  ~CudaDevice() override { drop_graph(); }

  kit::Traits traits() const override;
  std::unique_ptr<kit::Buffer> allocate(std::uint64_t bytes) override;
  std::unique_ptr<kit::Buffer> allocate_pinned(std::uint64_t bytes, kit::Direction) override;
  std::unique_ptr<kit::Buffer> make_image(kit::Buffer& from, std::uint32_t rows) override;
  std::unique_ptr<kit::Kernel> load(const std::string& name) override;
  Stream& stream() override { return stream_; }
  std::vector<std::string> peers() const override;
  std::unique_ptr<kit::StreamDevice> open_peer(const std::string& key) override;
  void enqueue_launch(kit::Launch launch) override;
  void enqueue_copy(kit::Direction, void* to, const void* from, std::size_t bytes) override;
  void enqueue_peer_copy(kit::StreamDevice& peer, void* to, const void* from,
                         std::size_t bytes) override;

  const Card& card() const { return card_; }
  const Context& context() const { return context_; }

 private:
  Runtime cuda_;
  CardList visible_;
  const Card& card_;
  Context context_;
  Stream stream_;
  Modules modules_;
};

}  // namespace sonde::cuda

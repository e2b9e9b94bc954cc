// An open card, as the kit sees it.
#pragma once

#include <sonde/kit/compute_device.hpp>

#include "cards.hpp"
#include "modules.hpp"
#include "stream.hpp"

namespace sonde::cuda {

class CudaDevice : public kit::ComputeDevice {
 public:
  explicit CudaDevice(const std::string& key);

  kit::Traits traits() const override;
  std::unique_ptr<kit::Buffer> allocate(std::uint64_t bytes) override;
  std::unique_ptr<kit::Buffer> allocate_pinned(std::uint64_t bytes, kit::Direction) override;
  void write(kit::Buffer& to, std::uint64_t offset, std::span<const std::byte> data) override;
  void read(kit::Buffer& from, std::uint64_t offset, std::span<std::byte> data) override;
  double copy(kit::Buffer& from, kit::Buffer& to, std::uint64_t bytes,
              std::uint32_t repeats) override;
  std::unique_ptr<kit::Kernel> load(const std::string& name) override;
  double run(std::span<const kit::Dispatch> dispatches) override;
  void run_untimed(std::span<const kit::Dispatch> dispatches) override;

  const Card& card() const { return card_; }
  const std::vector<Card>& visible_cards() const { return visible_.cards; }
  const Context& context() const { return context_; }
  Stream& stream() { return stream_; }

 private:
  // Every kernel takes the same arguments: see SK_KERNEL in prelude/cuda.h.
  struct Launch {
    CUfunction function;
    std::uint32_t threads;
    kit::Parameters parameters;
    std::array<CUdeviceptr, 8> buffers{};

    explicit Launch(const kit::Dispatch& dispatch);
    bool operator==(const Launch&) const = default;
  };

  void enqueue(Launch launch);
  void enqueue_upload(kit::Buffer& to, std::uint64_t offset, std::span<const std::byte> data);
  void enqueue_download(kit::Buffer& from, std::uint64_t offset, std::span<std::byte> data);

  Runtime cuda_;
  CardList visible_;
  const Card& card_;
  Context context_;
  Stream stream_;
  Modules modules_;
  StepTimer<Launch> timer_;
};

// Of a buffer that `allocate` made.
CUdeviceptr address_of(kit::Buffer& buffer);

}  // namespace sonde::cuda

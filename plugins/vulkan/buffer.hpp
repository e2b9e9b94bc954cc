#pragma once

#include <cstddef>
#include <sonde/kit/compute_device.hpp>

#include "queue.hpp"

namespace sonde::vulkan {

enum class Placement : std::uint8_t { device, host };

// A storage buffer with an allocation of its own.
class StorageBuffer : public kit::Buffer {
 public:
  StorageBuffer(const LogicalDevice& device, std::uint64_t bytes, Placement placement);

  VkBuffer handle() const { return buffer_.get(); }
  // Null unless the host can use the memory directly, as it always can for Placement::host.
  std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }

 private:
  std::optional<Owned<VkDeviceMemory>> memory_;
  Owned<VkBuffer> buffer_;
  void* mapped_ = nullptr;
};

}  // namespace sonde::vulkan

// Buffers and images, each with an allocation of its own.
#pragma once

#include <cstddef>
#include <sonde/kit/compute_device.hpp>

#include "queue.hpp"

namespace sonde::vulkan {

enum class Placement : std::uint8_t { device, host };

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

// As kit::ComputeDevice::make_image describes it.
class SampledImage : public kit::Buffer {
 public:
  static constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

  SampledImage(const LogicalDevice& device, Queue& queue, const StorageBuffer& from,
               std::uint32_t rows);

  VkImageView view() const { return view_->get(); }

 private:
  std::optional<Owned<VkDeviceMemory>> memory_;
  Owned<VkImage> image_;
  std::optional<Owned<VkImageView>> view_;
};

}  // namespace sonde::vulkan

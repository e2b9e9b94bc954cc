#include "buffer.hpp"

#include <algorithm>
#include <sonde/units.hpp>
#include <tuple>

namespace sonde::vulkan {
namespace {

constexpr VkFormat texel_format = VK_FORMAT_R32G32B32A32_UINT;
constexpr VkMemoryPropertyFlags local_memory = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags mappable_memory =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached_memory =
    mappable_memory | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

bool has_all(VkMemoryPropertyFlags flags, VkMemoryPropertyFlags wanted) {
  return (flags & wanted) == wanted;
}

// Best first. A card's buffers never fall back to host memory, which would be measured as its own.
std::vector<std::uint32_t> memory_types_for(const Adapter& adapter,
                                            const VkMemoryRequirements& needs,
                                            Placement placement) {
  const VkPhysicalDeviceMemoryProperties& memory = adapter.memory;
  VkMemoryPropertyFlags required = adapter.shares_host_memory() ? 0 : local_memory;
  if (placement == Placement::host) required = mappable_memory;
  const auto heap_bytes = [&](std::uint32_t type) {
    return memory.memoryHeaps[memory.memoryTypes[type].heapIndex % VK_MAX_MEMORY_HEAPS].size;
  };

  std::vector<std::uint32_t> types;
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
    const bool ordinary = has_all(local_memory | cached_memory, flags);  // Not protected or lazy.
    if ((needs.memoryTypeBits >> type & 1) != 0 && ordinary && has_all(flags, required) &&
        heap_bytes(type) >= needs.size) {
      types.push_back(type);
    }
  }
  // Among equals, drivers list the faster type first.
  std::ranges::sort(types, std::greater{}, [&](std::uint32_t type) {
    const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
    const bool for_host = placement == Placement::host;
    return std::tuple(has_all(flags, local_memory) != for_host,
                      for_host && has_all(flags, cached_memory), heap_bytes(type), ~type);
  });
  return types;
}

// Gives the properties of the memory that it got.
VkMemoryPropertyFlags allocate_into(std::optional<Owned<VkDeviceMemory>>& memory,
                                    const LogicalDevice& device, const VkMemoryRequirements& needs,
                                    Placement placement) {
  for (const std::uint32_t type : memory_types_for(device.adapter, needs, placement)) {
    try {
      memory.emplace(device.handle, device.api.vkAllocateMemory, device.api.vkFreeMemory,
                     VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          .allocationSize = needs.size,
                                          .memoryTypeIndex = type},
                     "allocating memory");
      return device.adapter.memory.memoryTypes[type].propertyFlags;
    } catch (const PluginError& error) {
      if (error.status() != SONDE_NO_MEMORY) throw;
    }
  }
  throw PluginError(SONDE_NO_MEMORY,
                    "no heap has room for a buffer of " + format_bytes(needs.size));
}

}  // namespace

StorageBuffer::StorageBuffer(const LogicalDevice& device, std::uint64_t bytes, Placement placement)
    : buffer_(device.handle, device.api.vkCreateBuffer, device.api.vkDestroyBuffer,
              VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = bytes,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT},
              "creating a buffer") {
  const Api& api = device.api;
  VkMemoryRequirements needs{};
  api.vkGetBufferMemoryRequirements(device.handle, handle(), &needs);
  const VkMemoryPropertyFlags flags = allocate_into(memory_, device, needs, placement);
  check(api.vkBindBufferMemory(device.handle, handle(), memory_->get(), 0), "binding memory");
  if (placement == Placement::host || has_all(flags, cached_memory)) {
    check(api.vkMapMemory(device.handle, memory_->get(), 0, VK_WHOLE_SIZE, 0, &mapped_),
          "mapping memory");
  }
}

SampledImage::SampledImage(const LogicalDevice& device, Queue& queue, const StorageBuffer& from,
                           std::uint32_t rows)
    : image_(
          device.handle, device.api.vkCreateImage, device.api.vkDestroyImage,
          VkImageCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                            .imageType = VK_IMAGE_TYPE_2D,
                            .format = texel_format,
                            .extent = {kit::image_width, rows, 1},
                            .mipLevels = 1,
                            .arrayLayers = 1,
                            .samples = VK_SAMPLE_COUNT_1_BIT,
                            .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT},
          "creating an image") {
  const Api& api = device.api;
  VkMemoryRequirements needs{};
  api.vkGetImageMemoryRequirements(device.handle, image_.get(), &needs);
  allocate_into(memory_, device, needs, Placement::device);
  check(api.vkBindImageMemory(device.handle, image_.get(), memory_->get(), 0), "binding memory");
  constexpr VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
  view_.emplace(device.handle, api.vkCreateImageView, api.vkDestroyImageView,
                VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      .image = image_.get(),
                                      .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                      .format = texel_format,
                                      .subresourceRange = whole},
                "creating an image's view");

  queue.run([&](VkCommandBuffer commands) {
    const auto change_layout = [&](VkImageLayout before, VkImageLayout after) {
      const VkImageMemoryBarrier barrier{
          .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
          .oldLayout = before,
          .newLayout = after,
          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .image = image_.get(),
          .subresourceRange = whole};
      api.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                               &barrier);
    };
    constexpr VkImageLayout filling = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkBufferImageCopy all{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {kit::image_width, rows, 1}};
    change_layout(VK_IMAGE_LAYOUT_UNDEFINED, filling);
    api.vkCmdCopyBufferToImage(commands, from.handle(), image_.get(), filling, 1, &all);
    change_layout(filling, layout);
  });
}

}  // namespace sonde::vulkan

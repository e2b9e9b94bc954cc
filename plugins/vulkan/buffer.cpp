#include "buffer.hpp"

#include <algorithm>
#include <sonde/units.hpp>
#include <tuple>

namespace sonde::vulkan {
namespace {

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
  for (const std::uint32_t type : memory_types_for(device.adapter, needs, placement)) {
    try {
      memory_.emplace(device.handle, api.vkAllocateMemory, api.vkFreeMemory,
                      VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                           .allocationSize = needs.size,
                                           .memoryTypeIndex = type},
                      "allocating memory");
    } catch (const PluginError& error) {
      if (error.status() == SONDE_NO_MEMORY) continue;
      throw;
    }
    check(api.vkBindBufferMemory(device.handle, handle(), memory_->get(), 0), "binding memory");
    if (placement == Placement::host ||
        has_all(device.adapter.memory.memoryTypes[type].propertyFlags, cached_memory)) {
      check(api.vkMapMemory(device.handle, memory_->get(), 0, VK_WHOLE_SIZE, 0, &mapped_),
            "mapping memory");
    }
    return;
  }
  throw PluginError(SONDE_NO_MEMORY, "no heap has room for a buffer of " + format_bytes(bytes));
}

}  // namespace sonde::vulkan

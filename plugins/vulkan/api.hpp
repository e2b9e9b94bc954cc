// The Vulkan loader's functions, the one error check, and the owner of a device's objects.
#pragma once

#include <cstdint>
#include <sonde/library.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "newer_types.hpp"

namespace sonde::vulkan {

inline const std::vector<std::string> loader_names = {"libvulkan.so.1"};

struct Api {
  plugin::Library library;

  SONDE_REQUIRED(vkEnumerateInstanceVersion);
  SONDE_REQUIRED(vkGetInstanceProcAddr);
  SONDE_REQUIRED(vkCreateInstance);
  SONDE_REQUIRED(vkDestroyInstance);
  SONDE_REQUIRED(vkEnumeratePhysicalDevices);
  SONDE_REQUIRED(vkEnumerateDeviceExtensionProperties);
  SONDE_REQUIRED(vkGetPhysicalDeviceProperties);
  SONDE_REQUIRED(vkGetPhysicalDeviceProperties2);
  SONDE_REQUIRED(vkGetPhysicalDeviceFeatures2);
  SONDE_REQUIRED(vkGetPhysicalDeviceMemoryProperties2);
  SONDE_REQUIRED(vkGetPhysicalDeviceQueueFamilyProperties);

  SONDE_REQUIRED(vkCreateDevice);
  SONDE_REQUIRED(vkDestroyDevice);
  SONDE_REQUIRED(vkGetDeviceQueue);
  SONDE_REQUIRED(vkQueueSubmit);
  SONDE_REQUIRED(vkCreateFence);
  SONDE_REQUIRED(vkDestroyFence);
  SONDE_REQUIRED(vkResetFences);
  SONDE_REQUIRED(vkWaitForFences);
  SONDE_REQUIRED(vkCreateQueryPool);
  SONDE_REQUIRED(vkDestroyQueryPool);
  SONDE_REQUIRED(vkGetQueryPoolResults);

  SONDE_REQUIRED(vkCreateBuffer);
  SONDE_REQUIRED(vkDestroyBuffer);
  SONDE_REQUIRED(vkGetBufferMemoryRequirements);
  SONDE_REQUIRED(vkAllocateMemory);
  SONDE_REQUIRED(vkFreeMemory);
  SONDE_REQUIRED(vkBindBufferMemory);
  SONDE_REQUIRED(vkMapMemory);
  SONDE_REQUIRED(vkCreateImage);
  SONDE_REQUIRED(vkDestroyImage);
  SONDE_REQUIRED(vkGetImageMemoryRequirements);
  SONDE_REQUIRED(vkBindImageMemory);
  SONDE_REQUIRED(vkCreateImageView);
  SONDE_REQUIRED(vkDestroyImageView);

  SONDE_REQUIRED(vkCreateShaderModule);
  SONDE_REQUIRED(vkDestroyShaderModule);
  SONDE_REQUIRED(vkCreateDescriptorSetLayout);
  SONDE_REQUIRED(vkDestroyDescriptorSetLayout);
  SONDE_REQUIRED(vkCreatePipelineLayout);
  SONDE_REQUIRED(vkDestroyPipelineLayout);
  SONDE_REQUIRED(vkCreateComputePipelines);
  SONDE_REQUIRED(vkDestroyPipeline);
  SONDE_REQUIRED(vkCreateDescriptorPool);
  SONDE_REQUIRED(vkDestroyDescriptorPool);
  SONDE_REQUIRED(vkResetDescriptorPool);
  SONDE_REQUIRED(vkAllocateDescriptorSets);
  SONDE_REQUIRED(vkUpdateDescriptorSets);

  SONDE_REQUIRED(vkCreateCommandPool);
  SONDE_REQUIRED(vkDestroyCommandPool);
  SONDE_REQUIRED(vkResetCommandPool);
  SONDE_REQUIRED(vkAllocateCommandBuffers);
  SONDE_REQUIRED(vkBeginCommandBuffer);
  SONDE_REQUIRED(vkEndCommandBuffer);
  SONDE_REQUIRED(vkCmdBindDescriptorSets);
  SONDE_REQUIRED(vkCmdBindPipeline);
  SONDE_REQUIRED(vkCmdCopyBuffer);
  SONDE_REQUIRED(vkCmdCopyBufferToImage);
  SONDE_REQUIRED(vkCmdDispatch);
  SONDE_REQUIRED(vkCmdPipelineBarrier);
  SONDE_REQUIRED(vkCmdPushConstants);
  SONDE_REQUIRED(vkCmdResetQueryPool);
  SONDE_REQUIRED(vkCmdWriteTimestamp);
};

// Throws SONDE_NO_MEMORY or SONDE_FAILED for an error.
void check(VkResult result, std::string_view doing);

// The answer of a call that gives a count first and the items second. Each starts as `blank`.
template <class Item, class Call>
std::vector<Item> enumerate(std::string_view doing, Call call, const Item& blank = {}) {
  std::uint32_t count = 0;
  check(call(&count, nullptr), doing);
  std::vector<Item> items(count, blank);
  if (count > 0) check(call(&count, items.data()), doing);
  items.resize(count);
  return items;
}

// An object of a logical device, which outlives it.
template <class Handle>
class Owned {
 public:
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <class Create, class Info>
  Owned(VkDevice device, Create create, Destroy destroy, const Info& info, std::string_view doing)
      : device_(device), destroy_(destroy) {
    check(create(device, &info, nullptr, &handle_), doing);
  }
  ~Owned() { destroy_(device_, handle_, nullptr); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  const Handle& get() const { return handle_; }

 private:
  VkDevice device_;
  Destroy destroy_;
  Handle handle_ = VK_NULL_HANDLE;
};

}  // namespace sonde::vulkan

// Selects a Vulkan device and opens it. It goes by UUID, since Vulkan's order is not stable.
#include <vulkan/vulkan.h>

#include <iostream>
#include <memory>
#include <sonde/sonde.hpp>

namespace {

void check(VkResult result, const std::string& doing) {
  if (result < VK_SUCCESS) throw std::runtime_error(doing + " failed: " + std::to_string(result));
}

std::string uuid_of(VkPhysicalDevice device) {
  VkPhysicalDeviceIDProperties ids{};
  ids.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES;
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids, {}};
  vkGetPhysicalDeviceProperties2(device, &properties);
  std::string text;
  for (unsigned i = 0; i < VK_UUID_SIZE; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += "0123456789abcdef"[ids.deviceUUID[i] / 16];
    text += "0123456789abcdef"[ids.deviceUUID[i] % 16];
  }
  return text;
}

std::string name_of(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties{};
  vkGetPhysicalDeviceProperties(device, &properties);
  return properties.deviceName;
}

// A software device has no UUID of its own, so it goes by its name.
VkPhysicalDevice find(VkInstance instance, const std::string& uuid, std::string_view name) {
  std::uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance, &count, nullptr), "counting devices");
  std::vector<VkPhysicalDevice> devices(count);
  check(vkEnumeratePhysicalDevices(instance, &count, devices.data()), "listing devices");
  for (std::uint32_t i = 0; i < count; ++i) {
    if (uuid.empty() ? name_of(devices[i]) == name : uuid_of(devices[i]) == uuid) return devices[i];
  }
  throw std::runtime_error("Vulkan does not list " + std::string(name));
}

std::uint32_t compute_family_of(VkPhysicalDevice device) {
  std::uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  for (std::uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return i;
  }
  throw std::runtime_error("the device has no compute queue");
}

void open_device(const sonde::DeviceRef& chosen, std::string_view name) {
  VkApplicationInfo application{};
  application.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
  application.apiVersion = VK_API_VERSION_1_1;
  VkInstanceCreateInfo instance_info{};
  instance_info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
  instance_info.pApplicationInfo = &application;
  VkInstance instance = nullptr;
  check(vkCreateInstance(&instance_info, nullptr, &instance), "starting Vulkan");
  const auto destroy = [](VkInstance owned) { vkDestroyInstance(owned, nullptr); };
  const std::unique_ptr<VkInstance_T, decltype(destroy)> owner(instance, destroy);

  VkPhysicalDevice physical = find(instance, chosen.uuid, name);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      nullptr,
                                      0,
                                      compute_family_of(physical),
                                      1,
                                      &priority};
  VkDeviceCreateInfo device_info{};
  device_info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
  device_info.queueCreateInfoCount = 1;
  device_info.pQueueCreateInfos = &queue;
  VkDevice device = nullptr;
  check(vkCreateDevice(physical, &device_info, nullptr, &device), "opening the device");
  std::cout << "opened " << chosen << " as " << (chosen.uuid.empty() ? name : chosen.uuid) << '\n';
  vkDestroyDevice(device, nullptr);
}

}  // namespace

int main() try {
  sonde::Registry registry({.backends = {"vulkan"}});
  const auto chosen = registry.best();
  if (!chosen) throw std::runtime_error("no Vulkan device can be used");
  open_device(*chosen, registry.machine()->device(chosen->name()).name());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

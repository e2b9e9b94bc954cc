// Answers a probe from the description. Like a real driver, it may be asked only for the structs
// that its version or extensions have.
#include <vulkan/vk_icd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "driver.hpp"

namespace sonde::fake {
namespace {

struct Dispatchable {
  std::uintptr_t loader_data = ICD_LOADER_MAGIC;
  const VulkanFields* fields = nullptr;
};

struct ReplayInstance : Dispatchable {
  std::vector<Dispatchable> devices;
};

const VulkanFields& fields_of(VkPhysicalDevice device) {
  return *reinterpret_cast<Dispatchable*>(device)->fields;
}

// Sets a member from the line of the same name.
#define ANSWER(owner, member) \
  (owner).member = static_cast<decltype((owner).member)>(fields.number(#member))

// Leaves no terminator if the text fills the field.
template <std::size_t Size>
void set_text(char (&field)[Size], const std::string& text) {
  std::fill(field + text.copy(field, Size), field + Size, '\0');
}

template <class Item, class Fill>
VkResult list(std::size_t available, std::uint32_t* count, Item* items, Fill fill) {
  *count = items == nullptr ? available : std::min<std::size_t>(*count, available);
  for (std::uint32_t i = 0; items != nullptr && i < *count; ++i) fill(items[i], i);
  return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

// The struct of that type if it was asked for, and otherwise a spare one to write to.
template <class Struct>
Struct& asked(const VulkanFields& fields, void* chain, VkStructureType type, unsigned core_minor,
              const char* extension = "") {
  static Struct spare;
  auto* found = in_chain<Struct>(chain, type);
  if (found == nullptr) return spare;
  const bool in_core =
      core_minor != 0 && VK_API_VERSION_MINOR(fields.number("apiVersion")) >= core_minor;
  if (!in_core && !fields.extensions.contains(extension)) std::abort();
  return *found;
}
#define ASKED(Struct, TYPE, ...)                                                         \
  asked<VkPhysicalDevice##Struct>(fields, all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, \
                                  __VA_ARGS__)

VkResult create_instance(const VkInstanceCreateInfo*, const VkAllocationCallbacks*,
                         VkInstance* instance) {
  if (const VkResult result = misbehave(described()[0], "instance")) return result;
  auto* made = new ReplayInstance;
  for (std::size_t i = 1; i < described().size(); ++i)
    made->devices.push_back({.fields = &described()[i]});
  *instance = reinterpret_cast<VkInstance>(made);
  return VK_SUCCESS;
}

void destroy_instance(VkInstance instance, const VkAllocationCallbacks*) {
  delete reinterpret_cast<ReplayInstance*>(instance);
}

VkResult instance_version(std::uint32_t* version) {
  *version = VK_API_VERSION_1_3;
  return VK_SUCCESS;
}

VkResult instance_extensions(const char*, std::uint32_t* count, VkExtensionProperties*) {
  *count = 0;
  return VK_SUCCESS;
}

VkResult list_devices(VkInstance instance, std::uint32_t* count, VkPhysicalDevice* items) {
  if (const VkResult result = misbehave(described()[0], "devices")) return result;
  auto& devices = reinterpret_cast<ReplayInstance*>(instance)->devices;
  return list(devices.size(), count, items, [&](VkPhysicalDevice& item, std::size_t i) {
    item = reinterpret_cast<VkPhysicalDevice>(&devices[i]);
  });
}

VkResult list_extensions(VkPhysicalDevice device, const char*, std::uint32_t* count,
                         VkExtensionProperties* items) {
  const VulkanFields& fields = fields_of(device);
  if (const VkResult result = misbehave(fields, "extensions")) return result;
  auto next = fields.extensions.begin();
  return list(fields.extensions.size(), count, items, [&](auto& item, std::size_t) {
    set_text(item.extensionName, next->first);
    item.specVersion = (next++)->second;
  });
}

void list_queues(VkPhysicalDevice device, std::uint32_t* count, VkQueueFamilyProperties* items) {
  const VulkanFields& fields = fields_of(device);
  list(fields.count("queueCount"), count, items, [&](auto& item, std::size_t i) {
    const bool computes = fields.text("queueFlags", i).find("COMPUTE") != std::string::npos;
    item = {};
    item.queueFlags = computes ? VK_QUEUE_COMPUTE_BIT : VK_QUEUE_TRANSFER_BIT;
    item.queueCount = fields.number("queueCount", i);
    item.timestampValidBits = fields.number("timestampValidBits", i);
  });
}

VkResult list_matrices(VkPhysicalDevice device, std::uint32_t* count,
                       VkCooperativeMatrixPropertiesKHR* items) {
  const VulkanFields& fields = fields_of(device);
  return list(fields.count("matrix"), count, items, [&](auto& item, std::size_t i) {
    std::uint32_t element = 0;
    std::uint32_t sum = 0;
    std::istringstream(fields.text("matrix", i)) >> item.MSize >> item.NSize >> item.KSize >>
        element >> sum;
    item.AType = item.BType = static_cast<decltype(item.AType)>(element);
    item.CType = item.ResultType = static_cast<decltype(item.AType)>(sum);
    item.scope = static_cast<decltype(item.scope)>(vulkan::subgroup_scope);
  });
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  const VulkanFields& fields = fields_of(device);
  *properties = {};
  ANSWER(*properties, apiVersion);
  ANSWER(*properties, driverVersion);
  ANSWER(*properties, vendorID);
  ANSWER(*properties, deviceID);
  ANSWER(*properties, deviceType);
  set_text(properties->deviceName, fields.text("deviceName"));
  VkPhysicalDeviceLimits& limits = properties->limits;
  ANSWER(limits, maxImageDimension2D);
  ANSWER(limits, maxUniformBufferRange);
  ANSWER(limits, maxStorageBufferRange);
  ANSWER(limits, maxComputeSharedMemorySize);
  ANSWER(limits, maxComputeWorkGroupInvocations);
  limits.maxComputeWorkGroupCount[0] = fields.number("maxComputeWorkGroupCount");
  limits.timestampPeriod = std::strtof(fields.text("timestampPeriod").c_str(), nullptr);
}

void get_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
  const VulkanFields& fields = fields_of(device);
  get_properties(device, &all->properties);
  std::string digits = fields.text("deviceUUID");
  std::erase(digits, '-');
  for (std::size_t i = 0; i < digits.size() / 2; ++i)
    ASKED(IDProperties, ID_PROPERTIES, 1).deviceUUID[i] =
        std::stoi(digits.substr(2 * i, 2), nullptr, 16);
  ANSWER(ASKED(SubgroupProperties, SUBGROUP_PROPERTIES, 1), subgroupSize);
  ANSWER(ASKED(Maintenance3Properties, MAINTENANCE_3_PROPERTIES, 1), maxMemoryAllocationSize);

  auto& driver = ASKED(DriverProperties, DRIVER_PROPERTIES, 2, "VK_KHR_driver_properties");
  ANSWER(driver, driverID);
  set_text(driver.driverName, fields.text("driverName"));
  set_text(driver.driverInfo, fields.text("driverInfo"));

  auto& bus = ASKED(PCIBusInfoPropertiesEXT, PCI_BUS_INFO_PROPERTIES_EXT, 0, "VK_EXT_pci_bus_info");
  ANSWER(bus, pciDomain);
  ANSWER(bus, pciBus);
  ANSWER(bus, pciDevice);
  ANSWER(bus, pciFunction);

  auto& nvidia = ASKED(ShaderSMBuiltinsPropertiesNV, SHADER_SM_BUILTINS_PROPERTIES_NV, 0,
                       "VK_NV_shader_sm_builtins");
  ANSWER(nvidia, shaderSMCount);
  ANSWER(nvidia, shaderWarpsPerSM);
  auto& amd = ASKED(ShaderCorePropertiesAMD, SHADER_CORE_PROPERTIES_AMD, 0,
                    "VK_AMD_shader_core_properties");
  ANSWER(amd, simdPerComputeUnit);
  ANSWER(amd, wavefrontsPerSimd);
  ANSWER(amd, wavefrontSize);
  ANSWER(ASKED(ShaderCoreProperties2AMD, SHADER_CORE_PROPERTIES_2_AMD, 0,
               "VK_AMD_shader_core_properties2"),
         activeComputeUnitCount);
}

void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures* features) {
  const VulkanFields& fields = fields_of(device);
  *features = {};
  ANSWER(*features, shaderFloat64);
  ANSWER(*features, shaderInt64);
  ANSWER(*features, shaderInt16);
}

void get_features2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* all) {
  const VulkanFields& fields = fields_of(device);
  get_features(device, &all->features);
  auto& narrow = ASKED(ShaderFloat16Int8Features, SHADER_FLOAT16_INT8_FEATURES, 2,
                       "VK_KHR_shader_float16_int8");
  ANSWER(narrow, shaderFloat16);
  ANSWER(narrow, shaderInt8);
  ANSWER(ASKED(ShaderIntegerDotProductFeatures, SHADER_INTEGER_DOT_PRODUCT_FEATURES, 3,
               "VK_KHR_shader_integer_dot_product"),
         shaderIntegerDotProduct);
  asked<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>(fields, all, vulkan::matrix_features_type, 0,
                                                      "VK_KHR_cooperative_matrix")
      .cooperativeMatrix = VK_TRUE;
}

void get_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* memory) {
  const VulkanFields& fields = fields_of(device);
  memory->memoryHeapCount = fields.count("size");
  for (std::size_t i = 0; i < memory->memoryHeapCount; ++i)
    memory->memoryHeaps[i] = {fields.number("size", i),
                              static_cast<VkFlags>(fields.number("local", i))};
  memory->memoryTypeCount = fields.count("heapIndex");
  for (std::size_t i = 0; i < memory->memoryTypeCount; ++i) {
    memory->memoryTypes[i].heapIndex = fields.number("heapIndex", i);
    memory->memoryTypes[i].propertyFlags = fields.number("propertyFlags", i);
  }
}

void get_memory2(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* all) {
  const VulkanFields& fields = fields_of(device);
  get_memory(device, &all->memoryProperties);
  auto& budget =
      ASKED(MemoryBudgetPropertiesEXT, MEMORY_BUDGET_PROPERTIES_EXT, 0, "VK_EXT_memory_budget");
  for (std::size_t i = 0; i < VK_MAX_MEMORY_HEAPS; ++i) {
    budget.heapBudget[i] = fields.number("budget", i);
    budget.heapUsage[i] = fields.number("usage", i);
  }
}

VkResult refuse_device(VkPhysicalDevice, const VkDeviceCreateInfo*, const VkAllocationCallbacks*,
                       VkDevice*) {
  return VK_ERROR_INITIALIZATION_FAILED;
}

}  // namespace

PFN_vkVoidFunction replayed(std::string_view name) {
  static const std::map<std::string_view, PFN_vkVoidFunction> functions = {
      {"vkCreateInstance", untyped(create_instance)},
      {"vkDestroyInstance", untyped(destroy_instance)},
      {"vkEnumerateInstanceVersion", untyped(instance_version)},
      {"vkEnumerateInstanceExtensionProperties", untyped(instance_extensions)},
      {"vkEnumeratePhysicalDevices", untyped(list_devices)},
      {"vkEnumerateDeviceExtensionProperties", untyped(list_extensions)},
      {"vkGetPhysicalDeviceQueueFamilyProperties", untyped(list_queues)},
      {"vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR", untyped(list_matrices)},
      {"vkGetPhysicalDeviceProperties", untyped(get_properties)},
      {"vkGetPhysicalDeviceProperties2", untyped(get_properties2)},
      {"vkGetPhysicalDeviceFeatures", untyped(get_features)},
      {"vkGetPhysicalDeviceFeatures2", untyped(get_features2)},
      {"vkGetPhysicalDeviceMemoryProperties", untyped(get_memory)},
      {"vkGetPhysicalDeviceMemoryProperties2", untyped(get_memory2)},
      {"vkCreateDevice", untyped(refuse_device)},
      // The loader insists on these, and a probe has no use for them.
      {"vkGetDeviceProcAddr", untyped(std::abort)},
      {"vkGetPhysicalDeviceFormatProperties", untyped(std::abort)},
      {"vkGetPhysicalDeviceImageFormatProperties", untyped(std::abort)},
      {"vkGetPhysicalDeviceSparseImageFormatProperties", untyped(std::abort)},
  };
  return functions.contains(name) ? functions.at(name) : nullptr;
}

}  // namespace sonde::fake

// Vulkan's header, and what this plugin uses of extensions that are newer than some copies of it.
#pragma once

#include <vulkan/vulkan_core.h>

#ifndef VK_KHR_cooperative_matrix
struct VkPhysicalDeviceCooperativeMatrixFeaturesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 cooperativeMatrix;
  VkBool32 cooperativeMatrixRobustBufferAccess;
};

struct VkCooperativeMatrixPropertiesKHR {
  VkStructureType sType;
  void* pNext;
  uint32_t MSize, NSize, KSize;
  uint32_t AType, BType, CType, ResultType;
  VkBool32 saturatingAccumulation;
  uint32_t scope;
};

using PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR =
    VkResult(VKAPI_PTR*)(VkPhysicalDevice, uint32_t*, VkCooperativeMatrixPropertiesKHR*);
#endif

#ifndef VK_KHR_shader_bfloat16
struct VkPhysicalDeviceShaderBfloat16FeaturesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 shaderBFloat16Type;
  VkBool32 shaderBFloat16DotProduct;
  VkBool32 shaderBFloat16CooperativeMatrix;
};
#endif

#ifndef VK_EXT_shader_float8
struct VkPhysicalDeviceShaderFloat8FeaturesEXT {
  VkStructureType sType;
  void* pNext;
  VkBool32 shaderFloat8;
  VkBool32 shaderFloat8CooperativeMatrix;
};
#endif

namespace sonde::vulkan {

inline constexpr auto matrix_features_type = static_cast<VkStructureType>(1000506000);
inline constexpr auto matrix_properties_type = static_cast<VkStructureType>(1000506001);
inline constexpr auto bfloat16_features_type = static_cast<VkStructureType>(1000141000);
inline constexpr auto float8_features_type = static_cast<VkStructureType>(1000567000);

inline constexpr uint32_t subgroup_scope = 3;

// VkComponentTypeKHR.
enum class Component : uint32_t {
  f16 = 0,
  f32 = 1,
  f64 = 2,
  i8 = 3,
  i32 = 5,
  u8 = 7,
  u32 = 9,
  bf16 = 1000141000,
  e4m3 = 1000491002,
};

}  // namespace sonde::vulkan

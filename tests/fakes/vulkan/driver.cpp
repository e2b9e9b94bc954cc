// The fake driver's entry points and its faults.
#include "driver.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "../common/scripted.hpp"

namespace sonde::fake {

const std::vector<VulkanFields>& described() {
  static const std::vector<VulkanFields> sections = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&described), &self);
    std::ostringstream text;
    text << std::ifstream(std::string(self.dli_fname) + ".txt").rdbuf();
    return parse_vulkaninfo(text.str());
  }();
  return sections;
}

VkResult misbehave(const VulkanFields& fields, const std::string& where) {
  return static_cast<VkResult>(static_cast<int>(act_out(fields.text("fault." + where))));
}

namespace {

[[gnu::constructor]] void on_load() { misbehave(described()[0], "load"); }

bool is_wrapping() { return described()[0].count("run_on") > 0; }

}  // namespace

extern "C" [[gnu::visibility("default")]] VkResult vk_icdNegotiateLoaderICDInterfaceVersion(
    std::uint32_t* version) {
  *version = std::min(*version, 5U);
  return is_wrapping() ? negotiate_wrapped(version) : VK_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetInstanceProcAddr(
    VkInstance instance, const char* name) {
  return is_wrapping() ? wrapped(instance, name) : replayed(name);
}

// How the loader reaches functions that are newer than it is.
extern "C" [[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(
    VkInstance instance, const char* name) {
  const bool known = std::string_view(name) == "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
  return known ? vk_icdGetInstanceProcAddr(instance, name) : nullptr;
}

}  // namespace sonde::fake

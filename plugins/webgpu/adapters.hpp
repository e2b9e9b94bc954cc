// Lists the adapters, one for each chip.
#pragma once

#include "api.hpp"

namespace sonde::webgpu {

class Adapter {
 public:
  // Throws if wgpu cannot describe it.
  Adapter(const Api& loaded, WGPUAdapter adapter);

  template <class Feature>
  bool has(Feature feature) const {
    return api->wgpuAdapterHasFeature(handle.get(), static_cast<WGPUFeatureName>(feature)) != 0;
  }
  bool is_software() const { return type == WGPUAdapterType_CPU; }

  const Api* api;
  Owned<WGPUAdapter> handle;
  std::string name;
  std::string driver_name;
  std::string driver_version;
  WGPUBackendType backend{};
  WGPUAdapterType type{};
  std::uint32_t vendor_id = 0;
  std::uint32_t product_id = 0;
  WGPULimits limits{};
  std::uint32_t push_constant_bytes = 0;
  std::string key;
};

std::vector<Adapter> list_adapters(const Api& api);
// Throws SONDE_ABSENT if no adapter has that key.
Adapter find_adapter(const Api& api, const std::string& key);

}  // namespace sonde::webgpu

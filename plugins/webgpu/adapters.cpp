#include "adapters.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>

namespace sonde::webgpu {
namespace {

// WebGPU has no UUID or address, so cards of one model are told apart by their order.
std::string key_for(const Adapter& adapter, unsigned twin) {
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "%04x:%04x#%u", adapter.vendor_id, adapter.product_id,
                twin);
  return text.data();
}

Owned<WGPUInstance> make_instance(const Api& api) {
  WGPUInstanceExtras extras{};
  extras.chain = extension(WGPUSType_InstanceExtras);
  // OpenGL would list each chip a second time, through drivers that no part isolates.
  extras.backends = WGPUInstanceBackend_Primary;
  // Any flag replaces the defaults, which compile a checker of indirect dispatches.
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  Owned<WGPUInstance> instance(api.wgpuCreateInstance(&descriptor), api.wgpuInstanceRelease);
  if (!instance) throw PluginError(SONDE_FAILED, "wgpu made no instance");
  return instance;
}

}  // namespace

Adapter::Adapter(const Api& loaded, WGPUAdapter adapter)
    : api(&loaded), handle(adapter, loaded.wgpuAdapterRelease) {
  WGPUNativeLimits native{};
  native.chain.sType = static_cast<WGPUSType>(WGPUSType_NativeLimits);
  limits.nextInChain = &native.chain;
  WGPUAdapterInfo info{};
  const bool described = api->wgpuAdapterGetLimits(adapter, &limits) == WGPUStatus_Success &&
                         api->wgpuAdapterGetInfo(adapter, &info) == WGPUStatus_Success;
  limits.nextInChain = nullptr;
  if (!described) throw PluginError(SONDE_FAILED, "wgpu could not describe an adapter");
  push_constant_bytes = native.maxPushConstantSize;
  name = text_of(info.device);
  // This is what wgpu-native puts in those two fields.
  driver_name = text_of(info.vendor);
  driver_version = text_of(info.description);
  backend = info.backendType;
  type = info.adapterType;
  vendor_id = info.vendorID;
  product_id = info.deviceID;
  api->wgpuAdapterInfoFreeMembers(info);
}

std::vector<Adapter> list_adapters(const Api& api) {
  const Owned<WGPUInstance> instance = make_instance(api);
  // The second call is given no size, and a device may appear before it.
  constexpr std::size_t spare = 64;
  std::vector<WGPUAdapter> handles(
      api.wgpuInstanceEnumerateAdapters(instance.get(), nullptr, nullptr) + spare);
  handles.resize(api.wgpuInstanceEnumerateAdapters(instance.get(), nullptr, handles.data()));

  std::vector<Adapter> adapters;
  std::map<std::string, unsigned> twins;
  for (WGPUAdapter handle : handles) {
    Adapter adapter(api, handle);
    // Each driver counts from 0, so a chip that has two drivers gets one key.
    adapter.key = key_for(adapter, twins[key_for(adapter, 0) + adapter.driver_name]++);
    if (std::ranges::count(adapters, adapter.key, &Adapter::key) == 0)
      adapters.push_back(std::move(adapter));
  }
  return adapters;
}

Adapter find_adapter(const Api& api, const std::string& key) {
  for (Adapter& adapter : list_adapters(api)) {
    if (adapter.key == key) return std::move(adapter);
  }
  throw PluginError(SONDE_ABSENT, "WebGPU no longer lists " + key);
}

}  // namespace sonde::webgpu

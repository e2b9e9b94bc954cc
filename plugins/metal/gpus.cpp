#include "gpus.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <sonde/probing.hpp>

#include "registry.hpp"
#include "system.hpp"

namespace sonde::metal {
namespace {

// From "BUS:DEVICE:FUNCTION", in decimal. An Intel Mac has one PCI domain.
std::string pci_address_from(const std::string& text) {
  unsigned bus = 0;
  unsigned device = 0;
  unsigned function = 0;
  const bool whole = std::sscanf(text.c_str(), "%3u:%2u:%1u", &bus, &device, &function) == 3;
  if (!whole || bus > 255 || device > 31 || function > 7) return "";
  return plugin::format_pci_address(0, bus, device, function);
}

Gpu identify(Id device) {
  Gpu gpu;
  gpu.device.reset(send::retain(device));
  gpu.name = text_of(send::name(device));
  const RegistryEntry entry(send::registry_id(device));
  if (gpu.is_apple()) {
    gpu.vendor_id = 0x106B;
    const std::int64_t cores = entry.number("gpu-core-count").value_or(0);
    if (cores <= 1 << 12) gpu.cores = static_cast<int>(cores);
    return gpu;
  }
  gpu.vendor_id = entry.number("vendor-id");
  gpu.product_id = entry.number("device-id");
  gpu.pci_address = pci_address_from(entry.text("pcidebug"));
  const std::int64_t mebibytes = entry.number("VRAM,totalMB").value_or(0);
  if (!gpu.is_unified() && mebibytes > 0 && mebibytes <= 1 << 24)
    gpu.video_memory_bytes = mebibytes << 20;
  return gpu;
}

}  // namespace

bool Gpu::has_bf16() const {
  return language_version().has_bfloat() && (supports(Family::apple6) || supports(Family::metal3));
}

std::vector<Gpu> list_gpus() {
  require_supported_system();
  const Owned devices(runtime().metal.get<Id()>("MTLCopyAllDevices")());
  std::vector<Gpu> gpus(send::count(devices.get()));
  std::map<std::string, int> alike;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    Gpu& gpu = gpus[i] = identify(send::object_at(devices.get(), i));
    // Metal has no UUID, and a registry id lasts for one boot.
    gpu.key = gpu.name.empty() ? "GPU" : gpu.name;
    if (!gpu.pci_address.empty()) gpu.key += "@" + gpu.pci_address;
    if (const int earlier = alike[gpu.key]++) gpu.key += "#" + std::to_string(earlier);
  }
  return gpus;
}

Gpu find_gpu(const std::string& key) {
  std::vector<Gpu> gpus = list_gpus();
  const auto found = std::ranges::find(gpus, key, &Gpu::key);
  if (found == gpus.end()) throw PluginError(SONDE_ABSENT, "Metal no longer lists " + key);
  return std::move(*found);
}

}  // namespace sonde::metal

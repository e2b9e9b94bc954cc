#include "context.hpp"

namespace sonde::levelzero {
namespace {

Owned<ze_context_handle_t> make_context(const Api& api, const Device& device) {
  if (!device.is_gpu() || !device.runs_spirv())
    throw PluginError(SONDE_UNSUPPORTED, device.name + " takes no kernels, and is only listed");
  const auto description = blank<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  return create("opening the device", api.zeContextDestroy, api.zeContextCreate,
                device.driver.handle, &description);
}

}  // namespace

std::uint64_t largest_buffer(const Device& device) {
  constexpr std::uint64_t addressable = (std::uint64_t{4} << 30) - (64 << 10);
  return std::min(device.properties.maxMemAllocSize, addressable);
}

Context::Context(const std::string& key)
    : device(find_device(api, key)), handle_(make_context(api, device)) {}

Memory::Memory(const Context& context, Place place, std::uint64_t bytes)
    : context_(context), place_(place) {
  if (const std::uint64_t limit = largest_buffer(context.device))
    plugin::require_memory(bytes, limit);
  constexpr std::size_t alignment = 256;
  if (is_on_host()) {
    const auto description = blank<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    check(context.api.zeMemAllocHost(context.handle(), &description, bytes, alignment, &address_),
          "allocating pinned memory");
    return;
  }
  const auto description =
      blank<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  check(context.api.zeMemAllocDevice(context.handle(), &description, bytes, alignment,
                                     context.device.handle, &address_),
        "allocating a buffer");
}

}  // namespace sonde::levelzero

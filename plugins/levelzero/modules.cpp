#include "modules.hpp"

#include <sonde/kit/compiling.hpp>
#include <sonde/probing.hpp>

#include "architecture.hpp"
#include "kernels/tiles.h"

namespace sonde::kit {
std::span<const EmbeddedFile> levelzero_modules();
}

namespace sonde::levelzero {
namespace {

// The answer of one of the calls that give a size and then the bytes. Empty if there is none.
template <class Handle, class Byte>
std::string bytes_from(ze_result_t (*call)(Handle, std::size_t*, Byte*), Handle handle) {
  constexpr std::size_t most = 64 << 20;
  std::size_t size = 0;
  if (call(handle, &size, nullptr) != ZE_RESULT_SUCCESS || size > most) return {};
  std::string bytes(size, '\0');
  return call(handle, &size, reinterpret_cast<Byte*>(bytes.data())) == ZE_RESULT_SUCCESS ? bytes
                                                                                         : "";
}

// Chips with XMX units can give a kernel that would spill twice the registers.
const char* build_flags_for(const Device& device) {
  return has_matrix_units(device) == true ? "-ze-intel-enable-auto-large-GRF-mode" : "";
}

Owned<ze_module_handle_t> build_module(const Context& context, const std::string& name,
                                       ze_module_format_t format, std::string_view code) {
  const Api& api = context.api;
  auto description = blank<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  description.format = format;
  description.inputSize = code.size();
  description.pInputModule = reinterpret_cast<const std::uint8_t*>(code.data());
  description.pBuildFlags = build_flags_for(context.device);
  ze_module_handle_t module = nullptr;
  ze_module_build_log_handle_t written = nullptr;
  const ze_result_t result =
      api.zeModuleCreate(context.handle(), context.device.handle, &description, &module, &written);
  const Owned<ze_module_build_log_handle_t> log(written, api.zeModuleBuildLogDestroy);
  std::string doing = "compiling " + name;
  if (result != ZE_RESULT_SUCCESS && log) {
    const std::string text =
        plugin::bounded_text(bytes_from(api.zeModuleBuildLogGetString, log.get()));
    if (!text.empty()) doing += " (" + text.substr(0, 1000) + ")";
  }
  check(result, doing);
  return {module, api.zeModuleDestroy};
}

Owned<ze_module_handle_t> load_module(const Context& context, const std::string& name,
                                      const std::string& folder) {
  const std::string_view spirv = kit::find_embedded(kit::levelzero_modules(), name);
  const Device& device = context.device;
  const kit::KeptBinary kept(folder, name,
                             device.key + "/" + std::to_string(device.driver.version) +
                                 build_flags_for(device) + std::string(spirv));
  try {
    if (const std::string binary = kept.read(); !binary.empty())
      return build_module(context, name, ZE_MODULE_FORMAT_NATIVE, binary);
  } catch (const PluginError&) {  // NOLINT(bugprone-empty-catch): it is compiled again.
  }
  auto module = build_module(context, name, ZE_MODULE_FORMAT_IL_SPIRV, spirv);
  const std::string binary = bytes_from(context.api.zeModuleGetNativeBinary, module.get());
  if (!binary.empty()) kept.write(binary);
  return module;
}

Owned<ze_kernel_handle_t> make_kernel(const Api& api, ze_module_handle_t module,
                                      const std::string& name) {
  const std::string entry = "sonde_" + name;
  auto description = blank<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
  description.pKernelName = entry.c_str();
  return create("loading " + name, api.zeKernelDestroy, api.zeKernelCreate, module, &description);
}

}  // namespace

LoadedKernel::LoadedKernel(const Context& context, const std::string& name,
                           const std::string& folder)
    : api_(context.api),
      module_(load_module(context, name, folder)),
      kernel_(make_kernel(api_, module_.get(), name)) {
  const kit::KernelInfo* portable = kit::find_kernel(name);
  const std::uint32_t threads = portable != nullptr ? portable->workgroup : TILE_WORKGROUP;
  check(api_.zeKernelSetGroupSize(kernel_.get(), threads, 1, 1), "sizing the groups of " + name);
}

// The list copies the arguments as they are now.
void LoadedKernel::append_to(ze_command_list_handle_t list, const kit::Dispatch& dispatch,
                             ze_event_handle_t event) const {
  std::uint32_t argument = 0;
  const auto pass = [&](std::size_t size, const void* value) {
    check(api_.zeKernelSetArgumentValue(kernel_.get(), argument++, size, value),
          "passing a kernel's argument");
  };
  for (const kit::Buffer* buffer : dispatch.buffers) {
    const void* value = static_cast<const Bindable*>(buffer)->argument();
    pass(sizeof value, static_cast<const void*>(&value));
  }
  pass(sizeof dispatch.parameters, dispatch.parameters.data());
  const ze_group_count_t groups{dispatch.groups(), 1, 1};
  check(api_.zeCommandListAppendLaunchKernel(list, kernel_.get(), &groups, event, 0, nullptr),
        "starting a kernel");
}

}  // namespace sonde::levelzero

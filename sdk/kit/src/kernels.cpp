#include <algorithm>
#include <array>
#include <sonde/error.hpp>
#include <sonde/kit/kernels.hpp>

namespace sonde::kit {
namespace {

constexpr auto kernel_table = std::to_array<KernelInfo>({
#include "kernel_table.inc"
});

}  // namespace

std::span<const KernelInfo> kernels() { return kernel_table; }

const KernelInfo* find_kernel(std::string_view name) {
  const auto* found = std::ranges::find(kernel_table, name, &KernelInfo::name);
  return found == kernel_table.end() ? nullptr : found;
}

std::string_view find_embedded(std::span<const EmbeddedFile> files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  if (found == files.end()) {
    throw PluginError(SONDE_UNSUPPORTED, "this plugin was built without " + std::string(name));
  }
  return found->bytes;
}

}  // namespace sonde::kit

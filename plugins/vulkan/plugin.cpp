#include <algorithm>
#include <sonde/probing.hpp>

#include "device.hpp"
#include "heaps.hpp"
#include "instance.hpp"
#include "manifests.hpp"
#include "properties.hpp"

namespace sonde::vulkan {
namespace {

// Besides the manifests and libraries, these decide which devices drivers list, and as what.
void depend_on_system(plugin::Report& report) {
  report.depends_on_folder(plugin::system_path("/dev/dri"));
  report.depends_on_folder(plugin::system_path("/proc/driver/nvidia/gpus"));
  report.depends_on_file(plugin::system_path("/proc/driver/nvidia/version"));
  for (const char* name :
       {"VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS_ENABLE", "VK_LAYER_PATH", "VK_ADD_LAYER_PATH",
        "VK_LOADER_DEVICE_ID_FILTER", "VK_LOADER_VENDOR_ID_FILTER", "VK_LOADER_DRIVER_ID_FILTER",
        "MESA_VK_VERSION_OVERRIDE", "RADV_DEBUG", "RADV_PERFTEST", "LP_NATIVE_VECTOR_WIDTH"})
    report.depends_on_variable(name);
}

class VulkanPlugin : public plugin::Plugin {
 public:
  void parts(plugin::Report& report) override {
    for (const Manifest& manifest : find_manifests(report)) {
      if (!manifest.lacks_hardware)
        report.part(manifest.path, isolating_environment(report, manifest));
    }
  }

  void probe(plugin::Report& report) override {
    depend_on_system(report);
    // With no manifests it still asks the loader, which may be built to look elsewhere.
    const std::vector<Manifest> manifests = find_manifests(report);
    if (!manifests.empty() && std::ranges::all_of(manifests, &Manifest::lacks_hardware))
      throw PluginError(SONDE_ABSENT, "no Vulkan driver has a render node under /dev/dri");
    plugin::Library loader = plugin::open_for_probe(report, loader_names);
    for (const Manifest& manifest : manifests) {
      try {
        if (!manifest.lacks_hardware) load_driver(report, manifest);
      } catch (const PluginError& error) {
        if (manifests.size() == 1) throw;
        if (error.status() != SONDE_ABSENT) report.problem(error.what());
      }
    }

    const Instance instance(std::move(loader));
    for (const Adapter& adapter : instance.adapters()) report_adapter(report, adapter);
    for (const std::string& problem : instance.problems()) report.problem(problem);
  }

  void status(const std::string& key, plugin::Report& report) override {
    report.derive(SONDE_KEY_MEMORY_FREE, free_bytes(Instance().find(key)));
  }

  std::unique_ptr<plugin::Device> open(const plugin::DeviceOptions& options) override {
    return open_device(options);
  }
};

}  // namespace
}  // namespace sonde::vulkan

SONDE_PLUGIN(sonde::vulkan::VulkanPlugin, "vulkan", SONDE_VERSION)

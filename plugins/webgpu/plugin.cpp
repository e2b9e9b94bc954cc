#include <sonde/vulkan_manifests.hpp>

#include "compute_device.hpp"
#include "properties.hpp"

namespace sonde::webgpu {
namespace {

class WebGpuPlugin : public plugin::Plugin {
 public:
  // wgpu goes through the Vulkan loader.
  void parts(plugin::Report& report) override { vulkan::report_parts(report); }

  void probe(plugin::Report& report) override {
    report.depends_on_variable(library_variable);
    for (const std::string& candidate : library_candidates()) {
      if (candidate.find('/') != std::string::npos) report.depends_on_file(candidate);
    }
    const std::vector<vulkan::Manifest> manifests = vulkan::manifests_for_probe(report);
    const Api api;
    report.depends_on_file(api.library.path());
    vulkan::load_drivers(report, manifests);
    const std::vector<Adapter> adapters = list_adapters(api);
    if (adapters.empty()) throw PluginError(SONDE_ABSENT, "wgpu found no adapter");
    report_adapters(report, adapters);
  }

  std::unique_ptr<plugin::Device> open(const plugin::DeviceOptions& options) override {
    return kit::make_device(open_compute_device(options), options);
  }
};

}  // namespace
}  // namespace sonde::webgpu

SONDE_PLUGIN(sonde::webgpu::WebGpuPlugin, "webgpu", SONDE_VERSION)

#include "compute_device.hpp"
#include "drivers.hpp"
#include "properties.hpp"

namespace sonde::opencl {
namespace {

// What makes a driver show other devices, or describe them otherwise.
void name_dependencies(plugin::Report& report) {
  for (const char* variable :
       {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
        "HSA_OVERRIDE_GFX_VERSION", "ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY",
        "RUSTICL_ENABLE", "RUSTICL_FEATURES", "POCL_DEVICES", "POCL_MAX_PTHREAD_COUNT",
        "POCL_CPU_MAX_CU_COUNT", "POCL_MEMORY_LIMIT"}) {
    report.depends_on_variable(variable);
  }
  report.depends_on_folder(plugin::system_path("/dev/dri"));
  report.depends_on_file(plugin::system_path("/proc/driver/nvidia/version"));
}

// The loader passes over a driver that does not load, and says nothing. This gives the reasons.
std::vector<PluginError> load_errors(plugin::Report& report, const std::vector<Driver>& drivers) {
  std::vector<PluginError> errors;
  for (const Driver& driver : drivers) {
    if (driver.library.starts_with('/')) report.depends_on_file(driver.library);
    try {
      if (!driver.library.empty()) plugin::open_for_probe(report, {driver.library});
    } catch (const PluginError& error) {
      errors.push_back(error);
    }
  }
  return errors;
}

class OpenClPlugin : public plugin::Plugin {
 public:
  void parts(plugin::Report& report) override {
    for (const Driver& driver : find_drivers(report)) report.part(driver.name, driver.environment);
  }

  void probe(plugin::Report& report) override {
    const std::vector<Driver> drivers = find_drivers(report);
    if (drivers.empty()) throw PluginError(SONDE_ABSENT, "no OpenCL driver is installed");
    name_dependencies(report);
    const Api api;
    report.depends_on_file(api.library.path());
    const Listing listing = list_devices(api);
    const std::vector<PluginError> unloaded = load_errors(report, drivers);
    if (listing.devices.empty()) {
      if (!listing.problems.empty()) throw PluginError(SONDE_FAILED, listing.problems.front());
      if (!unloaded.empty()) throw PluginError(unloaded.front());
      throw PluginError(SONDE_ABSENT, "the driver has no device");
    }
    for (const std::string& problem : listing.problems) report.problem(problem);
    for (const Device& device : listing.devices) {
      report.device(device.key);
      report_properties(report, device);
    }
  }

  void status(const std::string& key, plugin::Report& report) override {
    const Api api;
    report_status(report, find_device(api, key));
  }

  std::unique_ptr<plugin::Device> open(const plugin::DeviceOptions& options) override {
    return kit::make_device(open_compute_device(options), options);
  }
};

}  // namespace
}  // namespace sonde::opencl

SONDE_PLUGIN(sonde::opencl::OpenClPlugin, "opencl", SONDE_VERSION)

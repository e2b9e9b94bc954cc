#include <sonde/plugin.hpp>

#include "device.hpp"
#include "probe.hpp"

namespace sonde::cpu {
namespace {

void require_key(const std::string& key) {
  if (key != device_key) throw PluginError(SONDE_ABSENT, "no CPU has the key " + key);
}

class CpuPlugin : public plugin::Plugin {
 public:
  void probe(plugin::Report& report) override { report_device(report); }

  void status(const std::string& key, plugin::Report& report) override {
    require_key(key);
    report_status(report);
  }

  std::unique_ptr<plugin::Device> open(const plugin::DeviceOptions& options) override {
    require_key(options.key);
    return open_device(options.memory_bytes);
  }
};

}  // namespace
}  // namespace sonde::cpu

SONDE_PLUGIN(sonde::cpu::CpuPlugin, "cpu", SONDE_VERSION)

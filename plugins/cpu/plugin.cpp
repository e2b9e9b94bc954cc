#include <sonde/plugin.hpp>

#include "device.hpp"
#include "probe.hpp"

namespace sonde::cpu {
namespace {

class CpuPlugin : public plugin::Plugin {
 public:
  void probe(plugin::Report& report) override { report_device(report); }

  std::unique_ptr<plugin::Device> open(const plugin::DeviceOptions& options) override {
    return open_device(options.memory_bytes);
  }
};

}  // namespace
}  // namespace sonde::cpu

SONDE_PLUGIN(sonde::cpu::CpuPlugin, "cpu", SONDE_VERSION)

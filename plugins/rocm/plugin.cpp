#include "device.hpp"
#include "probe.hpp"

namespace sonde::rocm {
namespace {

class RocmPlugin : public plugin::Plugin {
 public:
  void probe(plugin::Report& report) override { rocm::probe(report); }

  void status(const std::string& key, plugin::Report& report) override {
    report_status(report, key);
  }

  std::unique_ptr<plugin::Device> open(const plugin::DeviceOptions& options) override {
    auto device = std::make_unique<HipDevice>(options.key, options.scratch_folder);
    auto own = std::make_unique<kit::CaseList>();
    add_matrix_cases(*own, device->card());
    own->add_peer_ceiling(*device, options.memory_bytes);
    add_hipblaslt_cases(*own, *device);
    return kit::make_device(std::move(device), options, std::move(own));
  }
};

}  // namespace
}  // namespace sonde::rocm

SONDE_PLUGIN(sonde::rocm::RocmPlugin, "rocm", SONDE_VERSION)

#include "own_cases.hpp"
#include "probe.hpp"

namespace sonde::cuda {
namespace {

class CudaPlugin : public plugin::Plugin {
 public:
  void probe(plugin::Report& report) override { cuda::probe(report); }

  void status(const std::string& key, plugin::Report& report) override {
    report_status(report, key);
  }

  std::unique_ptr<plugin::Device> open(const plugin::DeviceOptions& options) override {
    auto device = std::make_unique<CudaDevice>(options.key);
    auto own = std::make_unique<kit::CaseList>();
    add_matrix_cases(*own, device->card());
    own->add_peer_ceiling(*device, options.memory_bytes);
    add_cublaslt_cases(*own, *device);
    return kit::make_device(std::move(device), options, std::move(own));
  }
};

}  // namespace
}  // namespace sonde::cuda

SONDE_PLUGIN(sonde::cuda::CudaPlugin, "cuda", SONDE_VERSION)

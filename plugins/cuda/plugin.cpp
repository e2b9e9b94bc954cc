#include <algorithm>

#include "own_cases.hpp"
#include "probe.hpp"

namespace sonde::cuda {
namespace {

class CudaCases : public kit::OwnCases {
 public:
  CudaCases(CudaDevice& device, std::uint64_t memory_bytes)
      : device_(device), offers_(matrix_offers(device.card())) {
    for (const Offers& more : {peer_offers(device, memory_bytes), cublaslt_offers(device.card())}) {
      offers_.insert(offers_.end(), more.begin(), more.end());
    }
  }

  Offers offers() override { return offers_; }

  OpenBench open(kit::Workbench& workbench, const Case& wanted) override {
    const bool is_offered = std::ranges::any_of(offers_, [&](const plugin::Offer& offer) {
      const Case& what = offer.what;
      return what.operation == wanted.operation && what.type == wanted.type &&
             what.implementation == wanted.implementation &&
             (what.shape.empty() || what.shape == wanted.shape);
    });
    if (!is_offered) {
      throw PluginError(SONDE_UNSUPPORTED, "no implementation named " + wanted.implementation +
                                               " runs this case of " + wanted.operation);
    }
    if (wanted.operation == "matmul") return open_cublaslt(device_, workbench, wanted);
    if (wanted.operation == "transfer") return open_peer(device_, workbench, wanted);
    return open_matrix(device_.card(), workbench, wanted);
  }

 private:
  CudaDevice& device_;
  Offers offers_;
};

class CudaPlugin : public plugin::Plugin {
 public:
  void probe(plugin::Report& report) override { cuda::probe(report); }

  void status(const std::string& key, plugin::Report& report) override {
    report_status(report, key);
  }

  std::unique_ptr<plugin::Device> open(const plugin::DeviceOptions& options) override {
    auto device = std::make_unique<CudaDevice>(options.key);
    auto own = std::make_unique<CudaCases>(*device, options.memory_bytes);
    return kit::make_device(std::move(device), options, std::move(own));
  }
};

}  // namespace
}  // namespace sonde::cuda

SONDE_PLUGIN(sonde::cuda::CudaPlugin, "cuda", SONDE_VERSION)

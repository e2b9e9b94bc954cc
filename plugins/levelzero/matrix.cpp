// Plans kernels/tile_product.cl for the XMX units.
#include <sonde/kit/plan.hpp>

#include "architecture.hpp"
#include "compute_device.hpp"
#include "kernels/tiles.h"

namespace sonde::levelzero {
namespace {

class MatrixCases : public kit::OwnCases {
 public:
  // DPAS is defined only for a device's least sub-group size.
  explicit MatrixCases(const Device& device) : lanes_(device.lanes().min) {
    if (lanes_ != 8 && lanes_ != 16) return;
    types_ = matrix_types_of(device);
    if (lanes_ != 16) std::erase(types_, DataType::tf32);
    workgroups_ =
        kit::divide_up(std::max(hardware_threads_of(device), 1U) * lanes_, TILE_WORKGROUP);
  }

  std::vector<plugin::Offer> offers() override {
    std::vector<plugin::Offer> all;
    all.reserve(types_.size());
    for (const DataType type : types_)
      all.push_back({SONDE_CEILING_MATRIX + std::string(name_of(type)), case_of(type)});
    return all;
  }

  std::unique_ptr<plugin::Bench> open(kit::Workbench& workbench, const Case& wanted) override {
    const auto is_wanted = [&](DataType type) {
      const Case offered = case_of(type);
      return wanted.type == type && wanted.operation == offered.operation &&
             wanted.implementation == offered.implementation && wanted.shape == offered.shape;
    };
    if (std::ranges::none_of(types_, is_wanted)) {
      throw PluginError(SONDE_UNSUPPORTED,
                        wanted.implementation + " does not run this case of " + wanted.operation);
    }
    return kit::open_planned(workbench, wanted, [&](kit::Plan& plan) {
      plan.repeat = kit::Repeat::in_kernel;
      plan.add(kit::typed("dpas" + std::to_string(lanes_), wanted.type), workgroups_,
               {plan.input(0), plan.input(1), plan.output()});
    });
  }

 private:
  Case case_of(DataType type) const {
    return {"tile_product",
            type,
            {workgroups_ * TILE_WORKGROUP / lanes_, lanes_, TILE_ROW_BLOCKS * DPAS_ROWS,
             TILE_COLUMN_BLOCKS * lanes_, DPAS_DEPTH_BYTES / bytes_of(type), TILE_STEPS},
            "dpas"};
  }

  std::uint64_t lanes_;
  std::vector<DataType> types_;
  std::uint64_t workgroups_ = 0;
};

}  // namespace

std::unique_ptr<kit::OwnCases> matrix_cases(const Device& device) {
  return std::make_unique<MatrixCases>(device);
}

}  // namespace sonde::levelzero

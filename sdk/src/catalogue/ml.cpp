#include <tuple>

#include "catalogue.hpp"

namespace sonde::catalogue {
namespace {

// out[M][N] = A[M][K] * B[N][K]^T, all row-major.
Layout matmul_layout(DataType type, const Shape& shape) {
  const auto [m, n, k] = std::tuple(shape[0], shape[1], shape[2]);
  Layout layout{.inputs = {{type, m * k, Fill::unit}, {type, n * k, Fill::unit}},
                .output = {type, m * n},
                .operations = work(2, m, n, k)};
  layout.bytes = work(layout.footprint());
  return layout;
}

}  // namespace

std::vector<Operation> ml_operations() {
  using enum DataType;
  return {
      {"matmul",
       "ml",
       "MxNxK",
       {512, 512, 512},
       {f32, f64, f16, bf16},
       Unit::operations,
       matmul_layout},
  };
}

}  // namespace sonde::catalogue

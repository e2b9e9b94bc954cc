// The ml kernels' functions, on values far outside the range of a case's inputs.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <sonde/kit/host.hpp>
#include <sonde/kit/plan.hpp>

namespace sonde::test {
namespace {

template <class Real>
class MlFunction : public testing::Test {
 protected:
  using Row = std::array<Real, 256>;
  static constexpr double epsilon = std::numeric_limits<Real>::epsilon();

  // Evenly spaced, from `first` on.
  static Row ramp(double first, double step) {
    Row row;
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = static_cast<Real>(first + step * i);
    return row;
  }

  static void run_one_group(std::string_view kernel, std::array<void*, 3> buffers,
                            const kit::Parameters& parameters) {
    const DataType type = sizeof(Real) == 8 ? DataType::f64 : DataType::f32;
    kit::run_on_host(*kit::find_kernel(kit::typed(kernel, type)), buffers.data(), parameters, 0, 1);
  }

  static Row elementwise(std::uint32_t operation, Row x) {
    Row out;
    run_one_group("elementwise", {x.data(), nullptr, out.data()}, {sizeof(Row) / 16, operation});
    return out;
  }
};

using MlReals = testing::Types<float, double>;
TYPED_TEST_SUITE(MlFunction, MlReals);

TYPED_TEST(MlFunction, GeluAndSigmoidFollowTheStandardLibrary) {
  for (const double step : {0.001, 0.03, 0.6, 1e4}) {
    const auto x = this->ramp(-128 * step, step);
    const auto gelu = this->elementwise(5, x);
    const auto sigmoid = this->elementwise(6, x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double value = x[i];
      const double logistic = 1 / (1 + std::exp(-value));
      EXPECT_NEAR(gelu[i], value * std::erfc(-value / std::numbers::sqrt2) / 2,
                  4 * this->epsilon * std::abs(value));
      EXPECT_NEAR(sigmoid[i], logistic, 4 * this->epsilon * logistic + 1e-300) << value;
    }
  }
}

TYPED_TEST(MlFunction, SoftmaxDoesNotOverflow) {
  for (const double first : {-5000, 5000}) {
    auto x = this->ramp(first, 1);
    decltype(x) out;
    // One row, for a team of 32.
    this->run_one_group("softmax", {x.data(), out.data(), nullptr}, {1, 256, 5, 1, 1, 0});
    for (int i = 0; i < 256; ++i) {
      EXPECT_NEAR(out[i], std::exp(i - 255) * (1 - 1 / std::numbers::e), 4 * this->epsilon) << i;
    }
  }
}

}  // namespace
}  // namespace sonde::test

// The ml operations; docs/operations/ml.md has more. Arrays are dense and row-major, and inputs
// are numbered in the order given. Arithmetic and sums, partial ones too, are in f32 (f64 for f64,
// i32 for i8), and the output is rounded once to its type.
#include <stdexcept>
#include <tuple>

#include "catalogue.hpp"

namespace sonde::catalogue {
namespace {

// A normalisation's statistics and weights stay in f32 beside narrower data.
DataType parameter_type(DataType type) { return type == DataType::f64 ? type : DataType::f32; }

// add, sub, mul, div: out[i] = a[i] op b[i]. A divisor is in [1/2, 3/2).
template <Fill second>
Layout binary_layout(DataType type, const Shape& shape) {
  const std::uint64_t count = shape[0] * shape[1];
  return moving_each_byte_once({.inputs = {{type, count, Fill::unit}, {type, count, second}},
                                .output = {type, count},
                                .operations = work(count)});
}

// relu: max(x, 0). gelu: x * (1 + erf(x / sqrt(2))) / 2, not the tanh form.
// sigmoid: 1 / (1 + exp(-x)). softmax: exp(x) / sum(exp(x)), along each row.
// A function such as exp or erf counts as one operation.
template <int operations_per_element>
Layout unary_layout(DataType type, const Shape& shape) {
  const std::uint64_t count = shape[0] * shape[1];
  return moving_each_byte_once({.inputs = {{type, count, Fill::unit}},
                                .output = {type, count},
                                .operations = work(operations_per_element, count)});
}

// reduce_sum, reduce_mean: one value for each row of x[ROWS][COLUMNS].
Layout reduction_layout(DataType type, const Shape& shape) {
  return moving_each_byte_once({.inputs = {{type, shape[0] * shape[1], Fill::unit}},
                                .output = {type, shape[0]},
                                .operations = work(shape[0], shape[1])});
}

// x[ROWS][COLUMNS], scale[COLUMNS], shift[COLUMNS]:
// (x - mean) / sqrt(variance + 1e-5) * scale + shift, with each row's mean and biased variance.
Layout layer_norm_layout(DataType type, const Shape& shape) {
  const std::uint64_t count = shape[0] * shape[1];
  const DataType wide = parameter_type(type);
  return moving_each_byte_once({.inputs = {{type, count, Fill::unit},
                                           {wide, shape[1], Fill::positive},
                                           {wide, shape[1], Fill::unit}},
                                .output = {type, count},
                                .operations = work(7, count)});
}

// x[N][C][H][W], scale[C], shift[C], mean[C], variance[C]: the same formula, for inference.
Layout batch_norm_layout(DataType type, const Shape& shape) {
  const std::uint64_t count = shape[0] * shape[1] * shape[2] * shape[3];
  const BufferLayout positive{parameter_type(type), shape[1], Fill::positive};
  const BufferLayout unit{parameter_type(type), shape[1], Fill::unit};
  return moving_each_byte_once(
      {.inputs = {{type, count, Fill::unit}, positive, unit, unit, positive},
       .output = {type, count},
       .operations = work(2, count)});
}

// out[M][N] = A[M][K] * B[N][K]^T, as a linear layer: A is the activations and B the weights.
// i8 is signed and gives i32; tf32 gives f32; fp8 gives bf16, with no scaling.
// q4 has f32 activations and output. Each row of B is padded to BLOCKS = ceil(K / 32) blocks of 32
// nibbles, low nibble first, and a third input holds f16 scales[N][BLOCKS]. The weight is
// (nibble - 8) * scale. The padding is not zero, and takes no part.
Layout matmul_layout(DataType type, const Shape& shape) {
  using enum DataType;
  const auto [m, n, k] = std::tuple(shape[0], shape[1], shape[2]);
  const Fill fill = type == i8 ? Fill::bits : Fill::unit;
  Layout layout{.inputs = {{type, m * k, fill}, {type, n * k, fill}},
                .output = {type, m * n},
                .operations = work(2, m, n, k)};
  if (type == q4) {
    const std::uint64_t blocks = n * ((k + 31) / 32);
    layout.inputs = {{f32, m * k, Fill::unit}, {q4, blocks * 32}, {f16, blocks, Fill::positive}};
  }
  if (type == q4 || type == tf32) layout.output.type = f32;
  if (type == i8) layout.output.type = i32;
  if (type == fp8) layout.output.type = bf16;
  return moving_each_byte_once(layout);
}

// matmul of 1xROWSxCOLUMNS: the vector is input 0 and the matrix input 1.
Layout matvec_layout(DataType type, const Shape& shape) {
  return matmul_layout(type, {1, shape[0], shape[1]});
}

// Channels last: x[N][H][W][C] and filters[F][R][R][C] give out[N][H][W][F]. A cross-correlation
// with stride 1 and no bias, over (R - 1) / 2 zeros above and to the left and R / 2 opposite.
Layout conv2d_layout(DataType type, const Shape& shape) {
  const std::uint64_t pixels = shape[0] * shape[2] * shape[3];
  const auto [channels, filters, side] = std::tuple(shape[1], shape[4], shape[5]);
  // The side counts twice here and once in the product that every shape is held to.
  if (work(filters, side, side, channels) >= 0x1p52) {
    throw std::invalid_argument("the filters are too large: they must have under 2^52 elements");
  }
  return moving_each_byte_once({.inputs = {{type, pixels * channels, Fill::unit},
                                           {type, filters * side * side * channels, Fill::unit}},
                                .output = {type, pixels * filters},
                                .operations = work(2, pixels, filters, side, side, channels)});
}

// Q, K, V and the output are [BATCH][HEADS][LENGTH][DEPTH]: softmax(Q * K^T / sqrt(DEPTH)) * V for
// each head, with no mask. Scores and probabilities may be rounded to the type on the way.
Layout attention_layout(DataType type, const Shape& shape) {
  const BufferLayout each{type, shape[0] * shape[1] * shape[2] * shape[3], Fill::unit};
  return moving_each_byte_once({.inputs = {each, each, each},
                                .output = {type, each.count},
                                .operations = work(4, each.count, shape[2])});
}

}  // namespace

std::vector<Operation> ml_operations() {
  using enum DataType;
  const std::vector<DataType> floats = {f32, f16, bf16, f64};
  const std::vector<DataType> weights = {f32, f16, bf16, f64, i8, q4};
  const std::vector<DataType> matrix_types = {f32, f16, bf16, f64, i8, q4, tf32, fp8};
  const auto on_rows = [&](std::string_view name, decltype(Operation::layout) layout) {
    return Operation{name, "ml", "ROWSxCOLUMNS", {1024, 1024}, floats, Unit::bytes, layout};
  };
  constexpr Unit counted = Unit::operations;
  return {
      on_rows("add", binary_layout<Fill::unit>),
      on_rows("sub", binary_layout<Fill::unit>),
      on_rows("mul", binary_layout<Fill::unit>),
      on_rows("div", binary_layout<Fill::positive>),
      {"matmul", "ml", "MxNxK", {512, 512, 512}, matrix_types, counted, matmul_layout},
      {"matvec", "ml", "ROWSxCOLUMNS", {2048, 2048}, weights, Unit::bytes, matvec_layout},
      {"conv2d", "ml", "NxCxHxWxFxR", {1, 64, 56, 56, 64, 3}, floats, counted, conv2d_layout},
      on_rows("relu", unary_layout<1>),
      on_rows("gelu", unary_layout<5>),
      on_rows("sigmoid", unary_layout<3>),
      on_rows("softmax", unary_layout<5>),
      on_rows("layer_norm", layer_norm_layout),
      {"batch_norm", "ml", "NxCxHxW", {8, 64, 56, 56}, floats, Unit::bytes, batch_norm_layout},
      on_rows("reduce_sum", reduction_layout),
      on_rows("reduce_mean", reduction_layout),
      {"attention",
       "ml",
       "BATCHxHEADSxLENGTHxDEPTH",
       {1, 8, 256, 64},
       floats,
       counted,
       attention_layout},
  };
}

}  // namespace sonde::catalogue

// The ml operations; docs/internals/operations/ml.md has more. Arrays are dense and row-major, and
// inputs are numbered in the order given. Arithmetic and sums, partial ones too, are in f32 (f64
// for f64, i32 for i8), and the output is rounded once to its type.
#include <algorithm>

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
// sigmoid: 1 / (1 + exp(-x)). silu: x * sigmoid(x). copy: x, which counts as one operation.
// A function such as exp or erf counts as one operation.
template <int operations_per_element>
Layout unary_layout(DataType type, const Shape& shape) {
  const std::uint64_t count = shape[0] * shape[1];
  return moving_each_byte_once({.inputs = {{type, count, Fill::unit}},
                                .output = {type, count},
                                .operations = work(operations_per_element, count)});
}

// exp(x) / sum(exp(x)), along each row.
Layout softmax_layout(DataType type, const Shape& shape) {
  Layout layout = unary_layout<5>(type, shape);
  layout.pieces = work(shape[0]);
  return layout;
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
                                .operations = work(7, count),
                                .pieces = work(shape[0])});
}

// x[ROWS][COLUMNS], scale[COLUMNS]: x / sqrt(mean(x^2) + 1e-5) * scale, along each row.
Layout rms_norm_layout(DataType type, const Shape& shape) {
  const std::uint64_t count = shape[0] * shape[1];
  return moving_each_byte_once(
      {.inputs = {{type, count, Fill::unit}, {parameter_type(type), shape[1], Fill::positive}},
       .output = {type, count},
       .operations = work(4, count),
       .pieces = work(shape[0])});
}

// x[N][C][H][W], scale[C], shift[C], mean[C], variance[C]: the same formula, for inference.
Layout batch_norm_layout(DataType type, const Shape& shape) {
  const std::uint64_t count = shape[0] * shape[1] * shape[2] * shape[3];
  const BufferLayout positive{parameter_type(type), shape[1], Fill::positive};
  const BufferLayout unit{parameter_type(type), shape[1], Fill::unit};
  return moving_each_byte_once(
      {.inputs = {{type, count, Fill::unit}, positive, unit, unit, positive},
       .output = {type, count},
       .operations = work(2, count),
       .pieces = work(shape[0], shape[1])});
}

// x[BATCH][HEADS][LENGTH][DEPTH], cos[LENGTH][DEPTH / 2] and sin[LENGTH][DEPTH / 2]. A row's halves
// a and b become a * cos - b * sin and b * cos + a * sin.
Layout rope_layout(DataType type, const Shape& shape) {
  if (shape[3] % 2 != 0) throw std::invalid_argument("DEPTH must be even");
  const std::uint64_t rows = shape[0] * shape[1] * shape[2];
  const BufferLayout angles{type, shape[2] * shape[3] / 2, Fill::unit};
  return moving_each_byte_once({.inputs = {{type, rows * shape[3], Fill::unit}, angles, angles},
                                .output = {type, rows * shape[3]},
                                .operations = work(3, rows, shape[3]),
                                .pieces = work(rows)});
}

// table[VOCABULARY][WIDTH] and a word for each token give the rows table[word % VOCABULARY].
Layout embedding_layout(DataType type, const Shape& shape) {
  const std::uint64_t tokens = shape[0];
  const std::uint64_t width = shape[2];
  if (shape[1] >> 32 != 0) throw std::invalid_argument("VOCABULARY must be below 2^32");
  return {.inputs = {{type, shape[1] * width, Fill::unit}, {DataType::u32, tokens}},
          .output = {type, tokens * width},
          .operations = work(tokens, width),
          .bytes = work(bytes_of(type, (tokens + std::min(tokens, shape[1])) * width) + 4 * tokens),
          .pieces = work(tokens),
          .kept_bytes = bytes_of(type, shape[1] * width)};
}

Operation streaming(std::string_view name, std::string_view dimensions, Shape shape,
                    decltype(Operation::layout) layout, Shape largest) {
  return {.name = name,
          .category = "ml",
          .dimensions = dimensions,
          .default_shape = std::move(shape),
          .types = float_types(),
          .unit = Unit::bytes,
          .layout = layout,
          .calibration = {std::move(largest)}};
}

Operation on_rows(std::string_view name, decltype(Operation::layout) layout) {
  Operation operation = streaming(name, "ROWSxCOLUMNS", {1024, 1024}, layout, {});
  operation.has_any_rank = true;
  return operation;
}

Operation recent(Operation operation) {
  operation.is_recent = true;
  return operation;
}

}  // namespace

std::vector<Operation> ml_operations() {
  return {
      on_rows("add", binary_layout<Fill::unit>),
      on_rows("sub", binary_layout<Fill::unit>),
      on_rows("mul", binary_layout<Fill::unit>),
      on_rows("div", binary_layout<Fill::positive>),
      matmul_operation(),
      matvec_operation(),
      conv2d_operation(),
      on_rows("relu", unary_layout<1>),
      on_rows("gelu", unary_layout<5>),
      on_rows("sigmoid", unary_layout<3>),
      on_rows("softmax", softmax_layout),
      on_rows("layer_norm", layer_norm_layout),
      streaming("batch_norm", "NxCxHxW", {8, 64, 56, 56}, batch_norm_layout,
                {1024, 4096, 1024, 1024}),
      on_rows("reduce_sum", reduction_layout),
      on_rows("reduce_mean", reduction_layout),
      attention_operation(),
      recent(on_rows("rms_norm", rms_norm_layout)),
      recent(on_rows("silu", unary_layout<4>)),
      recent(streaming("rope", "BATCHxHEADSxLENGTHxDEPTH", {1, 16, 512, 128}, rope_layout,
                       {256, 256, 32768, 1024})),
      recent(streaming("embedding", "TOKENSxVOCABULARYxWIDTH", {1024, 4096, 768}, embedding_layout,
                       {1 << 20, 1 << 18, 16384})),
      recent(pool2d_operation()),
      recent(on_rows("copy", unary_layout<1>)),
  };
}

}  // namespace sonde::catalogue

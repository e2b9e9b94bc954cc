// matmul and matvec.
#include <sonde/layers.hpp>

#include "catalogue.hpp"

namespace sonde {
namespace catalogue {
namespace {

// out[M][N] = A[M][K] * B[N][K]^T, as a linear layer: A is the activations and B the weights. Each
// of a batch has its own A and B, one after another.
// i8 is signed and gives i32; tf32 gives f32; fp8 gives bf16, with no scaling.
// q4 has f32 activations and output. Each row of B is padded to BLOCKS = ceil(K / 32) blocks of 32
// nibbles, low nibble first, and a third input holds f16 scales[N][BLOCKS]. The weight is
// (nibble - 8) * scale. The padding is not zero, and takes no part.
Layout product_layout(DataType type, const MatrixProduct& product) {
  using enum DataType;
  const auto [batch, m, n, k] = product;
  const Fill fill = type == i8 ? Fill::bits : Fill::unit;
  Layout layout{
      .inputs = {{type, elements(batch, m, k), fill}, {type, elements(batch, n, k), fill}},
      .output = {type, elements(batch, m, n)},
      .operations = work(2, batch, m, n, k),
      .product = product};
  if (type == q4) {
    const std::uint64_t blocks = batch * n * ((k + 31) / 32);
    layout.inputs = {
        {f32, batch * m * k, Fill::unit}, {q4, blocks * 32}, {f16, blocks, Fill::positive}};
  }
  for (const BufferLayout& weights : std::span(layout.inputs).subspan(1))
    layout.kept_bytes += weights.bytes();
  if (type == q4 || type == tf32) layout.output.type = f32;
  if (type == i8) layout.output.type = i32;
  if (type == fp8) layout.output.type = bf16;
  return moving_each_byte_once(std::move(layout));
}

Layout matmul_layout(DataType type, const Shape& sizes) {
  return product_layout(type, matmul_sizes(sizes));
}

// matmul of 1xROWSxCOLUMNS: the vector is input 0 and the matrix input 1.
Layout matvec_layout(DataType type, const Shape& shape) {
  return product_layout(type, {1, 1, shape[0], shape[1]});
}

void vary_matmul(Case& what, const Draw& below) {
  if (below(5) == 0) what.with["batch"] = 2 + below(std::uint64_t{2} << below(9));
}

}  // namespace

Operation matmul_operation() {
  using enum DataType;
  return {.name = "matmul",
          .category = "ml",
          .dimensions = "MxNxK",
          .default_shape = {512, 512, 512},
          .types = {f32, f16, bf16, f64, i8, q4, tf32, fp8},
          .layout = completing<matmul_layout, matmul_operation>,
          .attributes = {{"batch"}},
          .calibration = {{16384, 16384, 16384}, vary_matmul},
          .uses_matrix_units = true};
}

Operation matvec_operation() {
  using enum DataType;
  return {.name = "matvec",
          .category = "ml",
          .dimensions = "ROWSxCOLUMNS",
          .default_shape = {2048, 2048},
          .types = {f32, f16, bf16, f64, i8, q4},
          .unit = Unit::bytes,
          .layout = matvec_layout};
}

}  // namespace catalogue

Case product_case(DataType type, const MatrixProduct& product) {
  Case what{"matmul", type};
  if (product.batch > 0) what.shape = {product.m, product.n, product.k};
  if (product.batch > 1) what.with["batch"] = product.batch;
  return what;
}

}  // namespace sonde

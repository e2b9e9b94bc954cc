// Counts and buffers of the workloads in workloads.hpp.
#include <bit>
#include <stdexcept>

#include "catalogue.hpp"

namespace sonde::catalogue {
namespace {

Layout fma_chain_layout(DataType type, const Shape& shape) {
  return {.inputs = {{type, shape[0] * shape[1], Fill::unit}, {DataType::u32, shape[0]}},
          .output = {DataType::u32, shape[0]},
          .operations = work(2, shape[0], shape[1], shape[2])};
}

Layout mad_ring_layout(DataType type, const Shape& shape) {
  return {.inputs = {{type, shape[0] * shape[1]}, {type, shape[0]}},
          .output = {DataType::u32, shape[0]},
          .operations = work(2, shape[0], shape[1], shape[2])};
}

Layout dot_ring_layout(DataType /*type*/, const Shape& shape) {
  Layout layout = mad_ring_layout(DataType::u32, shape);
  layout.operations *= 4;
  return layout;
}

Layout tile_product_layout(DataType type, const Shape& shape) {
  const Fill fill = is_float(type) ? Fill::unit : Fill::bits;
  DataType sum = is_float(type) ? DataType::f32 : DataType::i32;
  if (type == DataType::f64) sum = type;
  return {.inputs = {{type, shape[2] * shape[4], fill}, {type, shape[3] * shape[4], fill}},
          .output = {sum, shape[0] * shape[1]},
          .operations = work(2, shape[0], shape[2], shape[3], shape[4], shape[5])};
}

Layout read_sum_layout(DataType type, const Shape& shape) {
  const std::uint64_t words = shape[1] * shape[2] * shape[3];
  return {.inputs = {{type, words}},
          .output = {type, shape[0] * shape[1]},
          .bytes = work(4, shape[0], words)};
}

template <std::size_t Inputs, int Crossings>
Layout stream_layout(DataType type, const Shape& shape) {
  const BufferLayout buffer{type, shape[0], is_float(type) ? Fill::unit : Fill::bits};
  return {.inputs = std::vector(Inputs, buffer),
          .output = buffer,
          .bytes = work(4, Crossings, shape[0])};
}

Layout chase_layout(DataType type, const Shape& shape) {
  if (!std::has_single_bit(shape[0]) || shape[0] > (1U << 31)) {
    throw std::invalid_argument("chase needs a power of two of nodes, up to 2^31");
  }
  return {.inputs = {}, .output = {type, 2}, .operations = work(shape[2])};
}

Layout launch_layout(DataType type, const Shape& /*shape*/) {
  return {.inputs = {}, .output = {type, 1}, .operations = 1};
}

}  // namespace

std::vector<Operation> ceiling_workloads() {
  using enum DataType;
  constexpr std::string_view chains = "LANESxCHAINSxSTEPS";
  return {
      {"fma_chain", "ceiling", chains, {}, {f32, f64, f16}, Unit::operations, fma_chain_layout},
      {"mad_ring", "ceiling", chains, {}, {i32, i64, i16}, Unit::operations, mad_ring_layout},
      {"dot_ring", "ceiling", chains, {}, {i8, u8}, Unit::operations, dot_ring_layout},
      {"tile_product",
       "ceiling",
       "GROUPSxPARTSxMxNxKxSTEPS",
       {},
       {f16, f64, tf32, bf16, fp8, i8},
       Unit::operations,
       tile_product_layout},
      {"read_sum",
       "ceiling",
       "COPIESxCOLUMNSxROWSxRUNxSHIFT",
       {},
       {u32},
       Unit::bytes,
       read_sum_layout},
      {"stream_write", "ceiling", "WORDS", {}, {u32}, Unit::bytes, stream_layout<0, 1>},
      {"stream_copy", "ceiling", "WORDS", {}, {u32}, Unit::bytes, stream_layout<1, 2>},
      {"stream_triad", "ceiling", "WORDS", {}, {f32}, Unit::bytes, stream_layout<2, 3>},
      {"transfer", "ceiling", "WORDS", {}, {u32}, Unit::bytes, stream_layout<1, 1>},
      {"chase", "ceiling", "NODESxSTRIDExHOPS", {}, {u32}, Unit::seconds, chase_layout},
      {"launch", "ceiling", "1", {}, {u32}, Unit::seconds, launch_layout},
  };
}

}  // namespace sonde::catalogue

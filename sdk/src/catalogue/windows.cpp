// conv2d and pool2d, which slide a window over x[N][H][W][C].
#include <algorithm>
#include <sonde/layers.hpp>
#include <sonde/rounding.hpp>

#include "catalogue.hpp"

namespace sonde {
namespace {

constexpr std::uint64_t most_pixels = 1 << 20;
// A marker for the padding of an even-sized window, which has one more zero after the image than
// before it.
constexpr std::uint64_t uneven_padding = most_pixels + 1;

std::uint64_t places_along(std::uint64_t padded, std::uint64_t reach, std::uint64_t stride) {
  if (padded < reach) throw std::invalid_argument("the window is larger than the padded image");
  return (padded - reach) / stride + 1;
}

// The default padding, which keeps the image's size when the stride is 1.
std::uint64_t usual_padding(const Shape& sizes) {
  const std::uint64_t gaps = catalogue::elements(sizes[5] - 1, sizes[7]);
  return gaps % 2 == 0 && gaps / 2 <= most_pixels ? gaps / 2 : uneven_padding;
}

}  // namespace

SlidingWindow conv2d_sizes(const Shape& sizes) {
  const std::uint64_t stride = sizes[6];
  const std::uint64_t gaps = catalogue::elements(sizes[5] - 1, sizes[7]);
  const std::uint64_t zeros = sizes[8] == uneven_padding ? gaps : 2 * sizes[8];
  return {.images = sizes[0],
          .channels = sizes[1],
          .height = sizes[2],
          .width = sizes[3],
          .filters = sizes[4],
          .side = sizes[5],
          .stride = stride,
          .dilation = sizes[7],
          .groups = sizes[9],
          .margin = zeros / 2,
          .far_margin = zeros - zeros / 2,
          .out_height = places_along(sizes[2] + zeros, gaps + 1, stride),
          .out_width = places_along(sizes[3] + zeros, gaps + 1, stride)};
}

SlidingWindow pool2d_sizes(const Shape& sizes) {
  const std::uint64_t channels = sizes[1];
  SlidingWindow window = conv2d_sizes({sizes[0], channels, sizes[2], sizes[3], channels, sizes[4],
                                       sizes[5], 1, sizes[6], channels});
  window.averages = sizes[7] != 0;
  return window;
}

namespace catalogue {
namespace {

BufferLayout images_of(DataType type, const SlidingWindow& window) {
  return {type, window.images * window.height * window.width * window.channels, Fill::unit};
}

BufferLayout output_of(DataType type, const SlidingWindow& window) {
  return {type, elements(window.images, window.out_height, window.out_width, window.filters)};
}

// The share of a window's taps, along one side of the image, that fall on pixels and not on
// padding.
double share_on_image(const SlidingWindow& window, std::uint64_t pixels, std::uint64_t places) {
  const auto places_before = [&](std::uint64_t edge, std::uint64_t offset) {
    return edge <= offset ? 0 : std::min(places, (edge - offset - 1) / window.stride + 1);
  };
  double taps = 0;
  for (std::uint64_t tap = 0; tap < window.side; ++tap) {
    const std::uint64_t offset = tap * window.dilation;
    taps += static_cast<double>(places_before(window.margin + pixels, offset) -
                                places_before(window.margin, offset));
  }
  return taps / static_cast<double>(window.side) / static_cast<double>(places);
}

// x and filters[F][R][R][C / groups] give out[N][H'][W'][F]: a cross-correlation with no bias.
Layout conv2d_layout(DataType type, const Shape& sizes) {
  const SlidingWindow window = conv2d_sizes(sizes);
  if (window.channels % window.groups != 0 || window.filters % window.groups != 0)
    throw std::invalid_argument("groups must divide both C and F");
  const std::uint64_t weights =
      elements(window.filters, window.side, window.side, window.group_channels());
  const BufferLayout output = output_of(type, window);
  const double on_image = share_on_image(window, window.height, window.out_height) *
                          share_on_image(window, window.width, window.out_width);
  return moving_each_byte_once({.inputs = {images_of(type, window), {type, weights, Fill::unit}},
                                .output = output,
                                .operations = work(2, window.pixels(), weights),
                                .product = window.product(),
                                .kept_bytes = bytes_of(type, weights),
                                .padding_share = 1 - on_image});
}

// The figures are from cuDNN and cuBLAS on two cards: see docs/internals/prediction.md.
MatmulEstimate conv2d_as_matmul(DataType type, const Shape& sizes) {
  const SlidingWindow window = conv2d_sizes(sizes);
  // Winograd's method saves most products, but its transforms pay off only in large cases. It is
  // too inexact for narrow types.
  const bool saves_products = type == DataType::f32 && window.side == 3 && window.stride == 1 &&
                              window.dilation == 1 && window.groups == 1;
  if (saves_products) return {window.product(), 0.25, 7, 0, 0.5, 2};
  // Libraries run a depthwise convolution as a stream, with no matrix product.
  if (window.is_depthwise()) return {{1, 512, 512, 512}, 4, 0, 0, 0.5, 3};
  return {window.product(), 1, 0, 1, 0.45, 2.4};
}

void vary_conv2d(Case& what, const Draw& below) {
  Shape& shape = what.shape;
  if (below(3) != 0) shape[3] = shape[2];
  if (below(2) == 0) shape[5] = 1 + 2 * below(2);
  if (below(3) == 0) what.with["stride"] = 2 + below(4) / 3 * below(3);
  if (below(4) == 0) what.with["padding"] = below(shape[5]);
  if (below(10) == 0) what.with["dilation"] = 2 + below(3);
  if (below(5) != 0) return;
  const std::uint64_t groups = below(2) == 0 ? shape[1] : std::uint64_t{2} << below(5);
  shape[4] = groups == shape[1] ? groups : round_up(shape[4], groups);
  shape[1] = round_up(shape[1], groups);
  what.with["groups"] = groups;
}

// Each channel's greatest value in the window, or its average, in which padding counts as zeros.
Layout pool2d_layout(DataType type, const Shape& sizes) {
  const SlidingWindow window = pool2d_sizes(sizes);
  if (2 * window.margin > window.side)
    throw std::invalid_argument("padding must be at most half of R");
  const BufferLayout output = output_of(type, window);
  // A stride that is longer than the window skips pixels.
  const double read =
      std::min(work(images_of(type, window).count), work(output.count, window.side, window.side));
  return {.inputs = {images_of(type, window)},
          .output = output,
          .operations = work(output.count, window.side, window.side),
          .bytes = work(bytes_of(type), read) + work(output.bytes()),
          .pieces = work(window.pixels())};
}

void vary_pool2d(Case& what, const Draw& below) {
  Shape& shape = what.shape;
  if (below(3) != 0) shape[3] = shape[2];
  if (below(2) == 0) what.with["stride"] = 1 + below(shape[4]);
  if (below(3) == 0) what.with["padding"] = shape[4] / 2;
  what.with["average"] = below(2);
}

}  // namespace

Operation conv2d_operation() {
  return {.name = "conv2d",
          .category = "ml",
          .dimensions = "NxCxHxWxFxR",
          .default_shape = {1, 64, 56, 56, 64, 3},
          .types = float_types(),
          .layout = completing<conv2d_layout, conv2d_operation>,
          .attributes = {{"stride", 1, most_pixels},
                         {"dilation", 1, most_pixels},
                         {"padding", 0, most_pixels, usual_padding},
                         {"groups"}},
          .calibration = {{128, 2048, 512, 512, 2048, 11}, vary_conv2d},
          .as_matmul = conv2d_as_matmul,
          .uses_matrix_units = true};
}

Operation pool2d_operation() {
  return {.name = "pool2d",
          .category = "ml",
          .dimensions = "NxCxHxWxR",
          .default_shape = {8, 64, 56, 56, 2},
          .types = float_types(),
          .unit = Unit::bytes,
          .layout = completing<pool2d_layout, pool2d_operation>,
          .attributes = {{"stride", 1, most_pixels, [](const Shape& sizes) { return sizes[4]; }},
                         {"padding", 0, most_pixels},
                         {"average", 0, 1}},
          .calibration = {{256, 4096, 512, 512, 16}, vary_pool2d}};
}

}  // namespace catalogue
}  // namespace sonde

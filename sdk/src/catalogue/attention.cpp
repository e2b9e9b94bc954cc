#include <algorithm>
#include <cmath>
#include <sonde/layers.hpp>
#include <sonde/rounding.hpp>

#include "catalogue.hpp"

namespace sonde {

AttentionSizes::AttentionSizes(const Shape& sizes)
    : batch(sizes[0]),
      heads(sizes[1]),
      length(sizes[2]),
      depth(sizes[3]),
      kv_heads(sizes[4]),
      keys(sizes[5]),
      window(sizes[6] == 0 ? keys : std::min(sizes[6], keys)),
      is_causal(sizes[7] != 0) {}

namespace catalogue {
namespace {

// How many (query, key) pairs are not masked, in one head.
double pairs_in(const AttentionSizes& size) {
  if (!size.is_causal) return work(size.length, size.keys);
  // The pairs among the first `count` positions.
  const auto pairs_up_to = [&](std::uint64_t count) {
    const std::uint64_t growing = std::min(count, size.window);
    return work(growing, growing + 1) / 2 + work(count - growing, size.window);
  };
  return std::max(pairs_up_to(size.keys) - pairs_up_to(size.keys - size.length), 1.0);
}

// Q and the output are [BATCH][HEADS][LENGTH][DEPTH], and K and V [BATCH][kv_heads][keys][DEPTH]:
// softmax(Q * K^T / sqrt(DEPTH)) * V for each head. Scores and probabilities may be rounded to the
// type on the way. What a mask hides is not counted.
Layout attention_layout(DataType type, const Shape& sizes) {
  const AttentionSizes size(sizes);
  if (size.heads % size.kv_heads != 0) throw std::invalid_argument("kv_heads must divide HEADS");
  if (sizes[6] != 0 && !size.is_causal)
    throw std::invalid_argument("a window is causal, so causal cannot be 0 beside it");
  if (size.is_causal && size.keys < size.length)
    throw std::invalid_argument(
        "causal queries are the last of the keys, so keys must be LENGTH or more");
  const std::uint64_t rows = size.groups() * size.group_rows();
  const BufferLayout queries{type, rows * size.depth, Fill::unit};
  const BufferLayout keys{type, elements(size.groups(), size.keys, size.depth), Fill::unit};
  const std::uint64_t seen = size.keys - size.first_key(0);
  return {.inputs = {queries, keys, keys},
          .output = {type, queries.count},
          .operations = work(4, size.batch, size.heads, size.depth, pairs_in(size)),
          .bytes = work(2, queries.bytes() + bytes_of(type, size.groups() * seen * size.depth)),
          .pieces = work(rows),
          .product = {size.groups(), size.group_rows(), size.window, size.depth},
          .kept_bytes = size.is_causal || size.keys > size.length ? 2 * keys.bytes() : 0};
}

// Libraries fuse attention, so its scores never reach memory, and it is like a square product. The
// figures are from four cards: see docs/internals/prediction.md.
MatmulEstimate attention_as_matmul(DataType type, const Shape& sizes) {
  const double operations = attention_layout(type, sizes).operations;
  const auto exact = static_cast<std::uint64_t>(std::clamp(std::cbrt(operations / 2), 1.0, 0x1p16));
  const std::uint64_t side = exact > 128 ? (exact + 32) / 64 * 64 : exact;
  return {{1, side, side, side}, 1.6, 0, 3.7, 0.6, 2.6};
}

void vary_attention(Case& what, const Draw& below) {
  Shape& shape = what.shape;
  if (below(2) == 0) shape[3] = std::uint64_t{64} << below(2);
  if (below(2) == 0) {
    const std::uint64_t sharing = std::uint64_t{2} << below(3);
    shape[1] = round_up(shape[1], sharing);
    what.with["kv_heads"] = shape[1] / sharing;
  }
  // A step of decoding, or a prompt that follows earlier tokens.
  if (const std::uint64_t kind = below(6); kind < 3) {
    if (kind < 2) shape[2] = 1;
    const std::uint64_t scale = std::uint64_t{1} << below(15);
    what.with["keys"] = shape[2] - 1 + scale + below(scale);
  }
  what.with["causal"] = below(2);
  if (below(8) == 0) {
    what.with["window"] = std::uint64_t{8} << below(10);
    what.with["causal"] = 1;
  }
}

}  // namespace

Operation attention_operation() {
  constexpr std::uint64_t most = Attribute().most;
  return {.name = "attention",
          .category = "ml",
          .dimensions = "BATCHxHEADSxLENGTHxDEPTH",
          .default_shape = {1, 8, 256, 64},
          .types = float_types(),
          .layout = completing<attention_layout, attention_operation>,
          .attributes = {{"kv_heads", 1, most, [](const Shape& sizes) { return sizes[1]; }},
                         {"keys", 1, most, [](const Shape& sizes) { return sizes[2]; }},
                         {"window", 0},
                         {"causal", 0, 1,
                          [](const Shape& sizes) { return std::min<std::uint64_t>(sizes[6], 1); }}},
          .calibration = {{128, 128, 8192, 512}, vary_attention},
          .as_matmul = attention_as_matmul,
          .uses_matrix_units = true};
}

}  // namespace catalogue
}  // namespace sonde

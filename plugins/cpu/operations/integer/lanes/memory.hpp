// Moves data between memory, where an element's words lie together, and vectors, where each lane
// has an element.
#pragma once

#include "elements.hpp"

namespace sonde::cpu::integer::SONDE_LANES_NAME {

// These two touch only `count` lanes' worth of memory, or a whole vector's if that is less.
template <class Vector>
SK_FN Vector load(const void* from, u64 count = lanes_of<Vector>) {
  Vector value;
  if (count >= lanes_of<Vector>) {
    __builtin_memcpy(&value, from, vector_bytes);
    return value;
  }
  Vector part{};
  __builtin_memcpy(&part, from, count * sizeof(value[0]));
  return part;
}
template <class Vector>
SK_FN void store(void* to, Vector value, u64 count = lanes_of<Vector>) {
  if (count >= lanes_of<Vector>) {
    __builtin_memcpy(to, &value, vector_bytes);
    return;
  }
  const Vector part = value;
  __builtin_memcpy(to, &part, count * sizeof(value[0]));
}

// Gives each lane a record of `words`, from `stride` bytes after the last lane's. Only `available`
// bytes may be read, and what lies past them is zero.
template <u64 words, class Vector>
SK_FN void load_records(Vector* to, const std::byte* from, u64 stride, u64 available) {
  constexpr u64 lanes = lanes_of<Vector>;
  constexpr u64 squares = (words + lanes - 1) / lanes;
  std::byte staged[lanes][squares * vector_bytes];
  if ((lanes - 1) * stride + sizeof staged[0] > available) {
    __builtin_memset(staged, 0, sizeof staged);
    for (u64 lane = 0; lane < lanes && lane * stride < available; ++lane) {
      __builtin_memcpy(staged[lane], from + lane * stride,
                       sk_min<u64>(sizeof staged[0], available - lane * stride));
    }
    from = &staged[0][0];
    stride = sizeof staged[0];
  }
  SK_UNROLL for (u64 number = 0; number < squares; ++number) {
    Vector square[lanes];
    SK_UNROLL for (u64 lane = 0; lane < lanes; ++lane) {
      square[lane] = load<Vector>(from + lane * stride + number * vector_bytes);
    }
    transpose(square);
    SK_UNROLL for (u64 i = 0; i < lanes; ++i) {
      if (number * lanes + i < words) to[number * lanes + i] = square[i];
    }
  }
}

// Stores the records of the first `count` lanes, end to end. `words` is a power of two.
template <u64 words, class Vector>
SK_FN void store_records(std::byte* to, const Vector* from, u64 count = lanes_of<Vector>) {
  constexpr u64 lanes = lanes_of<Vector>;
  constexpr u64 width = words < lanes ? words : lanes;
  constexpr u64 word_bytes = vector_bytes / lanes;
  SK_UNROLL for (u64 first = 0; first < words; first += width) {
    Vector square[lanes];
    SK_UNROLL for (u64 i = 0; i < lanes; ++i) square[i] = from[first + i % width];
    transpose(square);
    SK_UNROLL for (u64 lane = 0; lane < lanes; ++lane) {
      if (lane < count) store(to + (lane * words + first) * word_bytes, square[lane], width);
    }
  }
}

}  // namespace sonde::cpu::integer::SONDE_LANES_NAME

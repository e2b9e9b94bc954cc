// Moves lanes between vectors of any width. It is compiled for each instruction set, so all of it
// has internal linkage.
#pragma once

#include <cstddef>
#include <utility>

namespace sonde::cpu {

template <class V>
constexpr std::size_t lanes_of = sizeof(V) / sizeof(V{}[0]);

template <std::size_t run, bool odd, class V, std::size_t... lane>
[[gnu::always_inline]] static inline V alternate(V a, V b, std::index_sequence<lane...> /*lanes*/) {
  return __builtin_shufflevector(
      a, b, ((lane & run ? lane - run + sizeof...(lane) : lane) + (odd ? run : 0))...);
}

// Views a and b as runs of `run` lanes, and takes each one's even runs (or odd runs) in turn.
template <std::size_t run, bool odd, class V>
[[gnu::always_inline]] static inline V alternate(V a, V b) {
  return alternate<run, odd>(a, b, std::make_index_sequence<lanes_of<V>>());
}

// Transposes a square of as many rows as there are lanes, trading one bit of the row's number for
// that of the lane's at a time.
template <std::size_t run = 1, class V>
[[gnu::always_inline]] static inline void transpose(V* rows) {
  if constexpr (run < lanes_of<V>) {
#pragma GCC unroll 64
    for (std::size_t pair = 0; pair < lanes_of<V> / 2; ++pair) {
      const std::size_t row = 2 * pair - pair % run;
      const V upper = rows[row];
      rows[row] = alternate<run, false>(upper, rows[row + run]);
      rows[row + run] = alternate<run, true>(upper, rows[row + run]);
    }
    transpose<2 * run>(rows);
  }
}

}  // namespace sonde::cpu

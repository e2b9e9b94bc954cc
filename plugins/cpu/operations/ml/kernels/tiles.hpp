// The packed product. A tile of sums stays in registers while words of A are broadcast against
// vectors of B, which streams from the second cache.
#pragma once

#include "operands.hpp"

namespace sonde::cpu::ml::SONDE_ML_TARGET {

constexpr size_t panel_vectors = vector_registers / 8;

template <class Reader, class Word, size_t vectors = panel_vectors>
void pack(const Block& wanted, void* to) {
  constexpr size_t side = lanes<Word>;
  constexpr size_t step = lanes<typename Reader::Element>;
  constexpr size_t panel_columns = vectors * side;
  const Block block = wanted;
  const size_t stride = block.matrix.stride;
  const size_t words = (block.columns * side + step - 1) / step;
  for (size_t row = 0; row < block.rows; row += side) {
    const size_t panel = row / panel_columns * panel_columns;
    const size_t width = least(panel_columns, (block.rows - panel + side - 1) / side * side);
    const size_t last = least(side, block.rows - row) - 1;
    Word* out = static_cast<Word*>(to) + panel * words + (row - panel);
    for (size_t column = 0, word = 0; word < words; column += step, word += side) {
      Vector<Word> square[side];
      size_t position = (block.row + row) * stride + block.column + column;
      SONDE_UNROLL
      for (size_t i = 0; i < side; ++i) {
        prefetch_far(Reader::at(block.matrix, position + side * stride));
        square[i] = bits_as<Vector<Word>>(
            keep_first(Reader::get(block.matrix, position), least(step, block.columns - column)));
        position += i < last ? stride : 0;
      }
      transpose(square);
      SONDE_UNROLL
      for (size_t i = 0; i < side; ++i) {
        if (word + i < words) store(out + (word + i) * width, square[i]);
      }
    }
  }
}

// A word of A in every lane, unless the instruction can take it from one.
template <class Products, class Word>
SONDE_INLINE auto as_operand(Word word) {
  if constexpr (requires { Products::takes_one_word; }) {
    return word;
  } else {
    return splat(word);
  }
}

// One panel of a strip, whose sums start at `starts` for each row.
template <class Products, size_t rows, size_t vectors>
void multiply_tile(const Strip& strip, size_t column, const typename Products::Sum* starts) {
  using Word = typename Products::Word;
  using Sum = typename Products::Sum;
  constexpr size_t width = vectors * lanes<Word>;
  constexpr size_t line_words = line_bytes / sizeof(Word);
  const size_t words = strip.words;
  const size_t last_row = strip.rows - 1;
  const size_t sums_stride = strip.sums_stride;
  const Word* b = static_cast<const Word*>(strip.packed) + column * words;
  Sum* out = static_cast<Sum*>(strip.sums) + column;

  const Word* a[rows];
  Vector<Sum> sums[rows][vectors];
  SONDE_UNROLL
  for (size_t i = 0; i < rows; ++i) {
    const size_t row = i + 1 < rows ? i : last_row;  // An odd last row is taken twice.
    a[i] = static_cast<const Word*>(strip.a) + row * strip.a_stride;
    SONDE_UNROLL
    for (size_t j = 0; j < vectors; ++j) {
      sums[i][j] = splat(starts[row]);
      prefetch_far(out + row * sums_stride + j * lanes<Sum>);
    }
  }

  const size_t next_strip = tile_rows * strip.a_stride;
  for (size_t k = 0; k < words;) {
    SONDE_UNROLL
    for (size_t i = 0; i < rows; ++i) prefetch_far(a[i] + next_strip + k);
    for (const size_t end = least(words, k + line_words); k < end; ++k, b += width) {
      SONDE_UNROLL
      for (size_t j = 0; j < width; j += line_words) prefetch(b + j, prefetch_bytes / 2);
      SONDE_UNROLL
      for (size_t i = 0; i < rows; ++i) {
        const auto word = as_operand<Products>(read<Word>(a[i] + k));
        SONDE_UNROLL
        for (size_t j = 0; j < vectors; ++j) {
          sums[i][j] = Products::add(sums[i][j], word, load(b + j * lanes<Word>));
        }
      }
    }
  }

  const bool accumulate = strip.accumulate;
  const size_t last_count = least(width, strip.columns - column) - (width - lanes<Sum>);
  SONDE_UNROLL
  for (size_t i = 0; i < rows; ++i) {
    if (i + 1 == rows && i > last_row) break;
    Sum* to = out + i * sums_stride;
    if (accumulate) {
      SONDE_UNROLL
      for (size_t j = 0; j < vectors; ++j) sums[i][j] += load(to + j * lanes<Sum>);
    }
    SONDE_UNROLL
    for (size_t j = 0; j + 1 < vectors; ++j) store(to + j * lanes<Sum>, sums[i][j]);
    store_first(to + width - lanes<Sum>, sums[i][vectors - 1], last_count);
  }
}

template <class Products>
void multiply(const Strip& strip) {
  using Word = typename Products::Word;
  using Sum = typename Products::Sum;
  using Tile = void (*)(const Strip&, size_t, const Sum*);
  struct Tiles {
    Tile by_size[tile_rows / 2 * panel_vectors];
  };
  static constexpr Tiles tiles = []<size_t... i>(std::index_sequence<i...>) {
    return Tiles{{multiply_tile<Products, i / panel_vectors * 2 + 2, i % panel_vectors + 1>...}};
  }(std::make_index_sequence<tile_rows / 2 * panel_vectors>());

  Sum starts[tile_rows] = {};
  if constexpr (requires { &Products::start; }) {
    for (size_t i = 0; i < strip.rows; ++i) {
      starts[i] =
          Products::start(static_cast<const Word*>(strip.a) + i * strip.a_stride, strip.words);
    }
  }
  for (size_t column = 0; column < strip.columns; column += panel_vectors * lanes<Sum>) {
    const size_t vectors = least(panel_vectors, (strip.columns - column - 1) / lanes<Sum> + 1);
    tiles.by_size[(strip.rows - 1) / 2 * panel_vectors + vectors - 1](strip, column, starts);
  }
}

template <class ReaderA, class ReaderB, class Products>
constexpr PackedKernels packed_kernels(const char* implementation) {
  using Word = typename Products::Word;
  return {.implementation = implementation,
          .word_bytes = sizeof(Word),
          .word_elements = sizeof(Word) / sizeof(typename ReaderA::Element),
          .lanes = lanes<Word>,
          .panel_columns = panel_vectors * lanes<Word>,
          .reads_a_in_place = std::is_same_v<ReaderA, Widened<Word>>,
          .widen_a = widen<ReaderA>,
          .pack_b = pack<ReaderB, Word>,
          .multiply = multiply<Products>};
}

}  // namespace sonde::cpu::ml::SONDE_ML_TARGET

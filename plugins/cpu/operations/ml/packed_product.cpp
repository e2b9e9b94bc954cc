// matmul and conv2d. A task is a rectangle of the output. Its thread packs a block of B that fits
// its own cache, and passes strips of A over it, so no thread ever waits for another.
#include <cstring>
#include <limits>

#include "routine.hpp"

namespace sonde::cpu::ml {
namespace {

// Puts a block of A, in the working type, at `to`, with its rows `pitch` bytes apart.
using Gather = std::function<void(const Block& block, std::byte* to, std::size_t pitch)>;

constexpr std::size_t depth_unit = 64;  // Elements: whole vectors, and whole blocks of q4.

struct Grid {
  std::size_t down = 1;
  std::size_t across = 1;
};

// The grid of tasks that ends soonest. Rows are in strips, and columns in panels.
Grid choose_grid(std::size_t strips, std::size_t panels, Grid least, std::size_t threads) {
  // In the time of one tile: packing a panel, and fetching a strip.
  constexpr double packing = 4;
  constexpr double fetching = 0.25;
  Grid best = least;
  double soonest = std::numeric_limits<double>::max();
  for (std::size_t across = least.across; across <= std::min(panels, least.across + threads);
       ++across) {
    for (std::size_t down = least.down; down <= std::min(strips, least.down + threads); ++down) {
      // Tasks differ by a panel at most, and those of one thread even out.
      const std::size_t turns = pieces_in(down * across, threads);
      const double width = pieces_in(turns * panels, across);
      const double height = pieces_in(strips, down);
      const double time = height * width + packing * width + fetching * height * turns;
      if (time >= soonest) continue;
      soonest = time;
      best = {down, across};
    }
  }
  return best;
}

class PackedProduct {
 public:
  // With no `gather`, A is read where it lies.
  PackedProduct(const Problem& problem, const Product& product, Gather gather)
      : team_(problem.context.team),
        kernels_(problem.packed),
        finish_(problem.kernels.finish),
        product_(product),
        gather_(std::move(gather)),
        output_bytes_(bytes_of(problem.layout.output.type)),
        depth_(even_piece(product.k,
                          most_depth_bytes / kernels_.word_bytes * kernels_.word_elements,
                          depth_unit)),
        strips_(pieces_in(product.m, tile_rows)),
        panels_(pieces_in(product.n, kernels_.panel_columns)) {
    constexpr std::size_t most_strips = 384;  // Repays the packing, and leaves tasks to share out.
    constexpr std::size_t most_columns = 1024;
    const std::size_t row_bytes = depth_ / kernels_.word_elements * kernels_.word_bytes;
    const std::size_t fitting = std::min(problem.block_bytes() / row_bytes, most_columns);
    const std::size_t most_panels = std::max<std::size_t>(1, fitting / kernels_.panel_columns);
    grid_ = choose_grid(strips_, panels_,
                        {pieces_in(strips_, most_strips), pieces_in(panels_, most_panels)},
                        useful_threads());
    widest_ = pieces_in(panels_, grid_.across) * kernels_.panel_columns;
    strip_pitch_ = row_bytes + most_vector_bytes;
    packed_at_ = own_.place(widest_ * row_bytes);
    strip_at_ = own_.place(tile_rows * strip_pitch_);
    const std::size_t kept_strips = keeps_sums() ? pieces_in(strips_, grid_.down) : 1;
    sums_at_ = own_.place(kept_strips * tile_rows * widest_ * kernels_.word_bytes);
  }

  std::uint64_t scratch_bytes() const { return team_.size() * own_.size(); }

  void operator()(const BufferSet& set, std::byte* scratch) const {
    team_.for_chunks(
        grid_.down * grid_.across, 1, [&](std::size_t task, std::size_t, unsigned thread) {
          const auto part = [](std::size_t i, std::size_t parts, std::size_t units,
                               std::size_t unit, std::size_t end) {
            return Range{units * i / parts * unit, std::min(end, units * (i + 1) / parts * unit)};
          };
          run_task(
              set, part(task / grid_.across, grid_.down, strips_, tile_rows, product_.m),
              part(task % grid_.across, grid_.across, panels_, kernels_.panel_columns, product_.n),
              scratch + thread * own_.size());
        });
  }

 private:
  // A narrow output is rounded once, from sums in the scratch.
  bool narrows() const { return output_bytes_ != kernels_.word_bytes; }
  bool keeps_sums() const { return narrows() && product_.k > depth_; }

  // Handing a thread less work than this takes longer than doing it.
  std::size_t useful_threads() const {
    constexpr std::size_t least_tile_steps = 256;
    const std::size_t steps = strips_ * panels_ * pieces_in(product_.k, kernels_.word_elements);
    return std::min<std::size_t>(team_.size(), pieces_in(steps, least_tile_steps));
  }

  void run_task(const BufferSet& set, Range rows, Range columns, std::byte* own) const {
    const Matrix a{set.inputs[0].data(), product_.k};
    const std::size_t word = kernels_.word_bytes;
    Strip strip{.a = own + strip_at_,
                .a_stride = gather_ ? strip_pitch_ / word : product_.k,
                .packed = own + packed_at_,
                .columns = columns.end - columns.begin,
                .sums_stride = narrows() ? widest_ : product_.n};
    for (std::size_t k = 0; k < product_.k; k += depth_) {
      const std::size_t depth = std::min(depth_, product_.k - k);
      kernels_.pack_b({weights_of(set, product_.k), columns.begin, strip.columns, k, depth},
                      own + packed_at_);
      strip.words = pieces_in(depth, kernels_.word_elements);
      strip.accumulate = k > 0;
      for (std::size_t row = rows.begin; row < rows.end; row += tile_rows) {
        strip.rows = std::min<std::size_t>(tile_rows, rows.end - row);
        if (gather_) {
          gather_({a, row, strip.rows, k, depth}, own + strip_at_, strip_pitch_);
        } else {
          strip.a = set.inputs[0].data() + (row * product_.k + k) * word;
        }
        std::byte* out = set.output.data() + (row * product_.n + columns.begin) * output_bytes_;
        std::byte* sums = own + sums_at_ + (keeps_sums() ? row - rows.begin : 0) * widest_ * word;
        strip.sums = narrows() ? sums : out;
        kernels_.multiply(strip);
        if (narrows() && k + depth == product_.k) narrow(strip, out);
      }
    }
  }

  void narrow(const Strip& strip, std::byte* out) const {
    for (std::size_t i = 0; i < strip.rows; ++i) {
      finish_({static_cast<std::byte*>(strip.sums) + i * widest_ * kernels_.word_bytes,
               out + i * product_.n * output_bytes_, strip.columns});
    }
  }

  Team& team_;
  const PackedKernels& kernels_;
  FinishKernel finish_;
  Product product_;
  Gather gather_;
  std::size_t output_bytes_;
  std::size_t depth_;
  std::size_t strips_;
  std::size_t panels_;
  Grid grid_;
  std::size_t widest_ = 0;
  std::size_t strip_pitch_ = 0;
  Spacing own_;
  std::size_t packed_at_ = 0, strip_at_ = 0, sums_at_ = 0;
};

// Row p of a convolution's A is the window around pixel p, which is never stored whole. With the
// channels last, each line of a window is one run of the image.
struct Windows {
  std::ptrdiff_t channels, height, width, side;
  std::ptrdiff_t element_bytes;
  Widen widen;

  void operator()(const Block& block, std::byte* to, std::size_t pitch) const {
    const auto first = static_cast<std::ptrdiff_t>(block.column);
    const auto last = static_cast<std::ptrdiff_t>(block.column + block.columns);
    const std::ptrdiff_t line = side * channels;
    const std::ptrdiff_t first_line = first / line;
    const std::ptrdiff_t margin = (side - 1) / 2;
    auto pixel = static_cast<std::ptrdiff_t>(block.row);
    std::ptrdiff_t x = pixel % width;
    std::ptrdiff_t y = pixel / width % height;
    for (std::size_t row = 0; row < block.rows; ++row, ++pixel, to += pitch) {
      const std::ptrdiff_t inside_from = std::max(margin - x, std::ptrdiff_t{0}) * channels;
      const std::ptrdiff_t inside_to = std::min(width + margin - x, side) * channels;
      std::ptrdiff_t filled = first;
      const auto clear_up_to = [&](std::ptrdiff_t end) {
        if (end == filled) return;
        std::memset(to + (filled - first) * element_bytes, 0, (end - filled) * element_bytes);
      };
      for (std::ptrdiff_t r = std::max(first_line, margin - y);
           r < height + margin - y && r * line < last; ++r) {
        const std::ptrdiff_t begin = std::max(first, r * line + inside_from);
        const std::ptrdiff_t end = std::min(last, r * line + inside_to);
        if (begin >= end) continue;
        const std::size_t source =
            (pixel + (r - margin) * width - margin) * channels + begin - r * line;
        clear_up_to(begin);
        widen({block.matrix, 0, 1, source, static_cast<std::size_t>(end - begin)},
              to + (begin - first) * element_bytes, 0);
        filled = end;
      }
      clear_up_to((last + 3) / 4 * 4);  // An instruction may take four elements at once.
      if (++x < width) continue;
      x = 0;
      y = y + 1 == height ? 0 : y + 1;
    }
  }
};

}  // namespace

Routine packed_routine(const Problem& problem, const Product& product) {
  const PackedKernels& kernels = problem.packed;
  const PackedProduct work(problem, product, kernels.reads_a_in_place ? Gather() : kernels.widen_a);
  return {work.scratch_bytes(), work};
}

Routine conv2d_routine(const Problem& problem) {
  const Shape& shape = problem.wanted.shape;
  const Product product{shape[0] * shape[2] * shape[3], shape[4], shape[5] * shape[5] * shape[1]};
  if (shape[5] == 1) return packed_routine(problem, product);
  const auto as_signed = [](std::size_t count) { return static_cast<std::ptrdiff_t>(count); };
  const PackedKernels& kernels = problem.packed;
  const PackedProduct work(
      problem, product,
      Windows{as_signed(shape[1]), as_signed(shape[2]), as_signed(shape[3]), as_signed(shape[5]),
              as_signed(kernels.word_bytes / kernels.word_elements), kernels.widen_a});
  return {work.scratch_bytes(), work};
}

}  // namespace sonde::cpu::ml

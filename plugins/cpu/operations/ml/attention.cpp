// Attention on the packed product, one block of keys at a time, so that scores never leave the
// cache. A task is some of one head's queries.
#include <cmath>
#include <numeric>

#include "routine.hpp"

namespace sonde::cpu::ml {
namespace {

class BlockedAttention {
 public:
  explicit BlockedAttention(const Problem& problem)
      : team_(problem.context.team),
        kernels_(problem.kernels),
        packed_(problem.kernels.packed),
        heads_(problem.wanted.shape[0] * problem.wanted.shape[1]),
        length_(problem.wanted.shape[2]),
        depth_(problem.wanted.shape[3]),
        word_(problem.sum_bytes()),
        element_bytes_(bytes_of(problem.wanted.type)),
        pitch_(round_up(depth_, packed_.lanes)) {
    const std::size_t fitting = problem.block_bytes() / (2 * pitch_ * word_);
    keys_ =
        std::min(length_, even_piece(length_, std::min(fitting, most_keys), packed_.panel_columns));
    // As few cuts as keep the threads evenly busy, since each packs its head again.
    const std::size_t threads = team_.size();
    const std::size_t cuts =
        std::min(threads / std::gcd(heads_, threads), pieces_in(8 * threads, heads_));
    queries_ = even_piece(
        length_, std::min(round_up(pieces_in(length_, cuts), tile_rows), most_queries), tile_rows);
    score_pitch_ = round_up(keys_, packed_.lanes);

    keys_at_ = own_.place(score_pitch_ * depth_ * word_);
    values_at_ = own_.place(keys_ * pitch_ * word_);
    strip_at_ = own_.place(tile_rows * pitch_ * word_);
    scores_at_ = own_.place(tile_rows * score_pitch_ * word_);
    outputs_at_ = own_.place(queries_ * pitch_ * word_);
    statistics_at_ = own_.place(2 * queries_ * sizeof(double));
  }

  std::uint64_t scratch_bytes() const { return team_.size() * own_.size(); }

  void operator()(const BufferSet& set, std::byte* scratch) const {
    const std::size_t cuts = pieces_in(length_, queries_);
    team_.for_chunks(heads_ * cuts, 1, [&](std::size_t task, std::size_t, unsigned thread) {
      const std::size_t head = task / cuts * length_;
      const std::size_t first = task % cuts * queries_;
      const Range queries{head + first, head + std::min(length_, first + queries_)};
      std::byte* own = scratch + thread * own_.size();
      for (std::size_t key = 0; key < length_; key += keys_) {
        const std::size_t keys = std::min(keys_, length_ - key);
        pack_keys_and_values(set, head + key, keys, own);
        for (std::size_t row = queries.begin; row < queries.end; row += tile_rows) {
          attend(set, queries, row, {key, key + keys}, own);
        }
      }
    });
  }

 private:
  static constexpr std::size_t most_keys = 512;
  static constexpr std::size_t most_queries = 768;

  void pack_keys_and_values(const BufferSet& set, std::size_t row, std::size_t keys,
                            std::byte* own) const {
    packed_.pack_b({{set.inputs[1].data(), depth_}, row, keys, 0, depth_}, own + keys_at_);
    // V is not transposed in its product, so its panels are just narrower rows.
    for (std::size_t column = 0; column < depth_; column += packed_.panel_columns) {
      const std::size_t columns = std::min(packed_.panel_columns, depth_ - column);
      packed_.widen_a({{set.inputs[2].data(), depth_}, row, keys, column, columns},
                      own + values_at_ + column * keys * word_,
                      round_up(columns, packed_.lanes) * word_);
    }
  }

  // The strip of queries from `row`, against the packed keys.
  void attend(const BufferSet& set, Range queries, std::size_t row, Range keys,
              std::byte* own) const {
    const std::size_t rows = std::min<std::size_t>(tile_rows, queries.end - row);
    const std::size_t count = keys.end - keys.begin;
    const bool first = keys.begin == 0;
    std::byte* scores = own + scores_at_;
    std::byte* outputs = own + outputs_at_ + (row - queries.begin) * pitch_ * word_;
    double* highest = reinterpret_cast<double*>(own + statistics_at_) + (row - queries.begin);
    double* totals = highest + queries_;

    packed_.widen_a({{set.inputs[0].data(), depth_}, row, rows, 0, depth_}, own + strip_at_,
                    pitch_ * word_);
    packed_.multiply(
        {own + strip_at_, pitch_, rows, own + keys_at_, count, depth_, scores, score_pitch_});
    for (std::size_t i = 0; i < rows; ++i) {
      kernels_.weigh({scores + i * score_pitch_ * word_, count, scale_,
                      outputs + i * pitch_ * word_, depth_, highest + i, totals + i, first});
    }
    packed_.multiply(
        {scores, score_pitch_, rows, own + values_at_, pitch_, count, outputs, pitch_, !first});
    if (keys.end < length_) return;
    for (std::size_t i = 0; i < rows; ++i) {
      kernels_.finish({outputs + i * pitch_ * word_,
                       set.output.data() + (row + i) * depth_ * element_bytes_, depth_,
                       1 / totals[i]});
    }
  }

  Team& team_;
  const Kernels& kernels_;
  const PackedKernels& packed_;
  std::size_t heads_;
  std::size_t length_;
  std::size_t depth_;
  double scale_ = 1 / std::sqrt(depth_);
  std::size_t word_;
  std::size_t element_bytes_;
  std::size_t pitch_;  // Of a row of Q, V or the output, in the scratch.
  std::size_t keys_ = 0;
  std::size_t queries_ = 0;
  std::size_t score_pitch_ = 0;
  Spacing own_;
  std::size_t keys_at_ = 0, values_at_ = 0, strip_at_ = 0;
  std::size_t scores_at_ = 0, outputs_at_ = 0, statistics_at_ = 0;
};

}  // namespace

Routine attention_routine(const Problem& problem) {
  const BlockedAttention work(problem);
  return {work.scratch_bytes(), work};
}

}  // namespace sonde::cpu::ml

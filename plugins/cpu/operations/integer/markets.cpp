#include "operations/integer/benches.hpp"

namespace sonde::cpu::integer {
namespace {

using Words = std::uint32_t;

class MarketBench : public OperationBench {
 public:
  MarketBench(Context& context, const Case& wanted, const Kernels& kernels,
              std::uint64_t scratch_bytes = 0)
      : OperationBench(context, wanted, {.scratch_bytes = scratch_bytes}),
        kernels_(kernels),
        markets_(wanted.shape[0]),
        events_(wanted.shape[1]) {
    if (scratch_bytes > 0) scratch_ = context.arena.allocate(scratch_bytes);
  }

 protected:
  // Calls job(strip, thread) across a table, in strips of at most `widest`.
  template <class Job>
  void for_strips(std::uint64_t columns, std::uint64_t rows, std::uint64_t widest, const Job& job) {
    const std::uint64_t share = round_up((columns - 1) / team().size() + 1, most_lanes);
    team().for_chunks(columns, std::min(share, widest),
                      [&](std::uint64_t begin, std::uint64_t end, unsigned thread) {
                        job(Strip{columns, rows, begin, end - begin}, thread);
                      });
  }

  Kernels kernels_;
  std::uint64_t markets_;
  std::uint64_t events_;
  Buffer scratch_;
};

class SwapBench : public MarketBench {
 public:
  using MarketBench::MarketBench;

 private:
  void step(const BufferSet& set) override {
    for_strips(markets_, events_, widest_strip, [&](Strip strip, unsigned) {
      kernels_.swap(strip, set.in<Words>(0), set.in<Words>(1), set.out<Words>());
    });
  }
};

// Reads several observations as one wide row, so that few markets still fill every lane and core.
class TwapBench : public MarketBench {
 public:
  TwapBench(Context& context, const Case& wanted, const Kernels& kernels)
      : MarketBench(context, wanted, kernels,
                    3 * sizeof(Words) * wanted.shape[0] * slices_for(context, wanted.shape)),
        slices_(slices_for(context, wanted.shape)) {}

 private:
  static std::uint64_t slices_for(const Context& context, const Shape& shape) {
    constexpr std::uint64_t least_rows = 32;
    const std::uint64_t filling = context.team.size() * widest_strip / shape[0];
    return std::max<std::uint64_t>(1, std::min(filling, shape[1] / least_rows));
  }

  void step(const BufferSet& set) override {
    auto* sums = scratch_.as<Words>();
    const std::uint64_t last_row = events_ % slices_ * markets_;
    for_strips(slices_ * markets_, events_ / slices_, widest_strip, [&](Strip strip, unsigned) {
      kernels_.sum_prices(strip, set.in<Words>(0), set.in<Words>(1), true, sums);
      if (strip.first >= last_row) return;
      const std::uint64_t done = strip.rows * strip.stride;
      const Strip rest{strip.stride, 1, strip.first, std::min(strip.count, last_row - strip.first)};
      kernels_.sum_prices(rest, set.in<Words>(0) + done, set.in<Words>(1) + done, false, sums);
    });
    for_strips(markets_, slices_, widest_strip, [&](Strip strip, unsigned) {
      kernels_.average_prices(strip, sums, set.out<Words>());
    });
  }

  std::uint64_t slices_;
};

class OrderBench : public MarketBench {
 public:
  OrderBench(Context& context, const Case& wanted, const Kernels& kernels)
      : MarketBench(context, wanted, kernels,
                    context.team.size() * sizeof(Words) * width_for(wanted) * wanted.shape[1]) {}

 private:
  // As wide as stays in a core's own cache.
  static std::uint64_t width_for(const Case& wanted) {
    return std::min<std::uint64_t>(256, round_up((32 << 10) / wanted.shape[1], most_lanes));
  }

  void step(const BufferSet& set) override {
    const std::uint64_t room = scratch_.size() / team().size();
    for_strips(markets_, events_, width_for(wanted()), [&](Strip strip, unsigned thread) {
      kernels_.match_orders(strip, set.in<Words>(0), set.out<Words>(),
                            scratch_.data() + thread * room);
    });
  }
};

}  // namespace

std::unique_ptr<plugin::Bench> open_swap(Context& context, const Case& wanted,
                                         const Kernels& kernels) {
  return std::make_unique<SwapBench>(context, wanted, kernels);
}

std::unique_ptr<plugin::Bench> open_twap(Context& context, const Case& wanted,
                                         const Kernels& kernels) {
  return std::make_unique<TwapBench>(context, wanted, kernels);
}

std::unique_ptr<plugin::Bench> open_order_match(Context& context, const Case& wanted,
                                                const Kernels& kernels) {
  return std::make_unique<OrderBench>(context, wanted, kernels);
}

}  // namespace sonde::cpu::integer

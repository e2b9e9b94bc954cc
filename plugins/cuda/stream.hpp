// A queue of work on a device, and its timing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "context.hpp"

namespace sonde::cuda {

class Stream {
 public:
  explicit Stream(const Context& context);

  CUstream handle() const { return stream_.get(); }

  // These run `enqueue` in the stream's context, and wait for what it enqueues.
  void finish(const std::function<void()>& enqueue);
  double time(const std::function<void()>& enqueue);

  // Records what `enqueue` would do, ready to start at once.
  Owned<CUgraphExec> capture(const std::function<void()>& enqueue);
  double time(CUgraphExec graph);

 private:
  const Context& context_;
  const Runtime& cuda_;
  Owned<CUstream> stream_;
  Owned<CUevent> start_;
  Owned<CUevent> end_;
};

// Times a list of steps. The host takes longer to launch a small kernel than the device to run it,
// so a long list runs as a graph, which is kept for as long as the same list comes again.
template <class Step>
class StepTimer {
 public:
  StepTimer(Stream& stream, std::function<void(const Step&)> enqueue)
      : stream_(stream), enqueue_(std::move(enqueue)) {}

  double time(std::span<const Step> steps) {
    double seconds = 0;
    for (std::size_t first = 0; first < steps.size(); first += largest_graph) {
      seconds += time_part(steps.subspan(first, std::min(largest_graph, steps.size() - first)));
    }
    return seconds;
  }

 private:
  static constexpr std::size_t smallest_graph = 8;
  static constexpr std::size_t largest_graph = 4096;

  double time_part(std::span<const Step> steps) {
    const auto enqueue_all = [&] {
      for (const Step& step : steps) enqueue_(step);
    };
    if (steps.size() < smallest_graph) return stream_.time(enqueue_all);
    if (!graph_ || !std::equal(steps.begin(), steps.end(), captured_.begin(), captured_.end())) {
      graph_.emplace(stream_.capture(enqueue_all));
      captured_.assign(steps.begin(), steps.end());
    }
    return stream_.time(graph_->get());
  }

  Stream& stream_;
  std::function<void(const Step&)> enqueue_;
  std::vector<Step> captured_;
  std::optional<Owned<CUgraphExec>> graph_;
};

}  // namespace sonde::cuda

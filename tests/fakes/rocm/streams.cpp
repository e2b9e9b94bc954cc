// The fake HIP runtime's streams, events and graphs, on a virtual clock.
#include <utility>

#include "machine.hpp"

using namespace sonde::fake;

struct ihipGraph {
  std::vector<Work> nodes;
};
struct hipGraphExec : ihipGraph {};

struct ihipStream_t {
  int device = current_device();
  std::vector<Work> pending;
  std::optional<ihipGraph> capture;
  double clock = 0;
};

struct ihipEvent_t {
  int device = current_device();
  std::optional<double> time;
};

namespace {

constexpr double watchdog_seconds = 2;
int live_streams = 0;

}  // namespace

hipError_t sonde::fake::enqueue(hipStream_t stream, Work work) {
  if (stream == nullptr || stream->device != current_device())
    return breach("the stream is not the current device's", hipErrorInvalidHandle);
  (stream->capture ? stream->capture->nodes : stream->pending).push_back(std::move(work));
  return hipSuccess;
}

bool sonde::fake::is_capturing(hipStream_t stream) { return stream->capture.has_value(); }

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  FAKE_TRY(enter());
  log("stream on " + std::to_string(current_device()));
  ++live_streams;
  return create(stream);
}

// The plugin makes its stream first, so all else should be gone before the last one.
hipError_t hipStreamDestroy(hipStream_t stream) {
  destroy(stream);
  if (--live_streams == 0) log(live_handles() == 0 ? "all released" : "breach: handles leaked");
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  FAKE_TRY(enter(stream->device));
  if (stream->capture) return breach("a wait during capture", hipErrorStreamCaptureUnsupported);
  for (const Work& work : std::exchange(stream->pending, {})) {
    if (work.seconds > watchdog_seconds) return gpus()[stream->device].lost = hipErrorLaunchTimeOut;
    work.run();
    stream->clock += work.seconds;
  }
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* event) {
  FAKE_TRY(enter());
  return create(event);
}

hipError_t hipEventDestroy(hipEvent_t event) { return destroy(event); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  FAKE_TRY(enter());
  if (event->device != stream->device || stream->capture)
    return breach("this event cannot time this stream", hipErrorInvalidHandle);
  event->time = std::nullopt;
  return enqueue(stream, {0, [=] { event->time = stream->clock; }});
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end) {
  FAKE_TRY(enter(start->device));
  if (!start->time || !end->time) return breach("a timer read too early", hipErrorNotReady);
  *milliseconds = static_cast<float>(1e3 * (*end->time - *start->time));
  return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/) {
  FAKE_TRY(enter());
  if (stream->capture) return breach("a capture within another");
  stream->capture.emplace();
  return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  if (!stream->capture) return breach("the stream is not capturing");
  return create(graph, *std::exchange(stream->capture, std::nullopt));
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* ready, hipGraph_t graph,
                                        unsigned long long) {
  FAKE_TRY(enter());
  log("graph of " + std::to_string(graph->nodes.size()));
  return create(ready, {*graph});
}

hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream) {
  FAKE_TRY(enter());
  for (const Work& node : graph->nodes) FAKE_TRY(enqueue(stream, node));
  return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t graph) { return destroy(graph); }

hipError_t hipGraphDestroy(hipGraph_t graph) { return destroy(graph); }

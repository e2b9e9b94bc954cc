// A queue of work on a device, and its timing.
#pragma once

#include <sonde/kit/stream.hpp>

#include "hip.hpp"

namespace sonde::rocm {

class Stream : public kit::Stream {
 public:
  Stream(const Runtime& hip, int device);

  hipStream_t handle() const { return stream_.get(); }

  void enter(const Calls& calls) override;
  void finish(const Calls& enqueue) override;
  double time(const Calls& enqueue) override;
  Calls capture(const Calls& enqueue) override;

 private:
  const Runtime& hip_;
  int device_;
  Owned<hipStream_t> stream_{nullptr, nullptr};
  Owned<hipEvent_t> start_{nullptr, nullptr};
  Owned<hipEvent_t> end_{nullptr, nullptr};
};

}  // namespace sonde::rocm

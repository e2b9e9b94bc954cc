// A queue of work on a device, and its timing.
#pragma once

#include <sonde/kit/stream.hpp>

#include "context.hpp"

namespace sonde::cuda {

class Stream : public kit::Stream {
 public:
  explicit Stream(const Context& context);

  CUstream handle() const { return stream_.get(); }

  void enter(const Calls& calls) override;
  void finish(const Calls& enqueue) override;
  double time(const Calls& enqueue) override;
  Calls capture(const Calls& enqueue) override;

 private:
  const Context& context_;
  const Runtime& cuda_;
  Owned<CUstream> stream_;
  Owned<CUevent> start_;
  Owned<CUevent> end_;
};

}  // namespace sonde::cuda

#pragma once

#include <functional>

#include "messages.hpp"

namespace sonde::metal {

class Queue {
 public:
  explicit Queue(Id device);

  // Has `encode` fill one encoder of that kind, runs it, and gives the GPU's seconds. Nothing that
  // is encoded is retained, as it has all finished by then.
  double run(const Message<Id()>& kind, const std::function<void(Id encoder)>& encode);

 private:
  Owned queue_;
};

}  // namespace sonde::metal

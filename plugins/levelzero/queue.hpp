// Sends commands to one of a device's engines, and times them.
#pragma once

#include <functional>

#include "context.hpp"

namespace sonde::levelzero {

// The queue groups to use. A device without a copy engine copies on its compute engine.
struct Engines {
  std::uint32_t compute = 0;
  std::uint32_t copy = 0;
};
Engines find_engines(const Context& context);

// A list that has carried out each command by the time that it is appended.
Owned<ze_command_list_handle_t> make_immediate_list(const Context& context, std::uint32_t group);

class TimedQueue {
 public:
  // Appends command `index` to the list. It signals the event, which may be null.
  using Append =
      std::function<void(std::size_t index, ze_command_list_handle_t, ze_event_handle_t)>;

  TimedQueue(const Context& context, std::uint32_t group);

  // Runs `count` commands in order. Gives the seconds from the first's start to the last's end.
  double run(std::size_t count, const Append& append);

 private:
  Owned<ze_event_handle_t> make_event(std::uint32_t index, ze_event_scope_flags_t scope) const;
  void record(std::size_t count, const Append& append);

  const Context& context_;
  const Api& api_ = context_.api;
  Owned<ze_event_pool_handle_t> pool_;
  // Signalling the host flushes the caches, so only the last command does it.
  Owned<ze_event_handle_t> first_ = make_event(0, 0);
  Owned<ze_event_handle_t> last_ = make_event(1, ZE_EVENT_SCOPE_FLAG_HOST);
  Owned<ze_command_queue_handle_t> queue_;
  Owned<ze_command_list_handle_t> list_;
};

}  // namespace sonde::levelzero

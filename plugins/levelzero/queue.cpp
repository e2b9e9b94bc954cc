#include "queue.hpp"

#include <chrono>
#include <sonde/kit/tick_counter.hpp>

namespace sonde::levelzero {
namespace {

ze_command_queue_desc_t describe_queue(std::uint32_t group, ze_command_queue_mode_t mode) {
  auto description = blank<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  description.ordinal = group;
  description.mode = mode;
  return description;
}

Owned<ze_event_pool_handle_t> make_pool(const Context& context) {
  auto description = blank<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  description.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
  description.count = 2;
  ze_device_handle_t device = context.device.handle;
  return create("creating an event pool", context.api.zeEventPoolDestroy,
                context.api.zeEventPoolCreate, context.handle(), &description, 1, &device);
}

Owned<ze_command_queue_handle_t> make_queue(const Context& context, std::uint32_t group) {
  const auto description = describe_queue(group, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  return create("creating a queue", context.api.zeCommandQueueDestroy,
                context.api.zeCommandQueueCreate, context.handle(), context.device.handle,
                &description);
}

Owned<ze_command_list_handle_t> make_list(const Context& context, std::uint32_t group) {
  auto description = blank<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
  description.commandQueueGroupOrdinal = group;
  return create("creating a command list", context.api.zeCommandListDestroy,
                context.api.zeCommandListCreate, context.handle(), context.device.handle,
                &description);
}

}  // namespace

Engines find_engines(const Context& context) {
  const auto groups = enumerate(
      blank<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES),
      context.api.zeDeviceGetCommandQueueGroupProperties, context.device.handle);
  check(groups.result, "listing the engines");
  std::optional<std::uint32_t> compute;
  std::optional<std::uint32_t> copy;
  for (std::uint32_t group = 0; group < groups.items.size(); ++group) {
    const auto flags = groups.items[group].flags;
    if ((flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0) {
      compute = compute.value_or(group);
    } else if ((flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY) != 0) {
      copy = copy.value_or(group);
    }
  }
  if (!compute) throw PluginError(SONDE_UNSUPPORTED, "the device has no compute engine");
  return {*compute, copy.value_or(*compute)};
}

Owned<ze_command_list_handle_t> make_immediate_list(const Context& context, std::uint32_t group) {
  const auto description = describe_queue(group, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  return create("creating an immediate command list", context.api.zeCommandListDestroy,
                context.api.zeCommandListCreateImmediate, context.handle(), context.device.handle,
                &description);
}

TimedQueue::TimedQueue(const Context& context, std::uint32_t group)
    : context_(context),
      pool_(make_pool(context)),
      queue_(make_queue(context, group)),
      list_(make_list(context, group)) {}

Owned<ze_event_handle_t> TimedQueue::make_event(std::uint32_t index,
                                                ze_event_scope_flags_t scope) const {
  auto description = blank<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  description.index = index;
  description.signal = scope;
  return create("creating an event", api_.zeEventDestroy, api_.zeEventCreate, pool_.get(),
                &description);
}

void TimedQueue::record(std::size_t count, const Append& append) {
  check(api_.zeCommandListReset(list_.get()), "emptying a command list");
  check(api_.zeEventHostReset(first_.get()), "resetting an event");
  check(api_.zeEventHostReset(last_.get()), "resetting an event");
  for (std::size_t i = 0; i + 1 < count; ++i) {
    append(i, list_.get(), i == 0 ? first_.get() : nullptr);
    // The commands of a list may otherwise overlap.
    check(api_.zeCommandListAppendBarrier(list_.get(), nullptr, 0, nullptr), "adding a barrier");
  }
  if (count > 0) append(count - 1, list_.get(), last_.get());
  check(api_.zeCommandListClose(list_.get()), "closing a command list");
}

double TimedQueue::run(std::size_t count, const Append& append) {
  record(count, append);
  ze_command_list_handle_t list = list_.get();
  const auto start = std::chrono::steady_clock::now();
  check(api_.zeCommandQueueExecuteCommandLists(queue_.get(), 1, &list, nullptr),
        "starting the device");
  check(api_.zeCommandQueueSynchronize(queue_.get(), UINT64_MAX), "waiting for the device");
  const std::chrono::duration<double> host = std::chrono::steady_clock::now() - start;

  const auto times_of = [&](const Owned<ze_event_handle_t>& event) {
    return ask(ze_kernel_timestamp_result_t{}, api_.zeEventQueryKernelTimestamp, event.get());
  };
  const auto began = times_of(count > 1 ? first_ : last_);
  const auto ended = times_of(last_);
  if (!began || !ended) return host.count();
  const Device& device = context_.device;
  const kit::TickCounter counter{device.properties.kernelTimestampValidBits,
                                 device.tick_nanoseconds};
  return counter.seconds(began->global.kernelStart, ended->global.kernelEnd, host.count());
}

}  // namespace sonde::levelzero

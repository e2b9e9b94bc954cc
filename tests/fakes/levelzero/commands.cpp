// Contexts, memory, images, events, lists and queues. A queue works only when it is waited for.
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <utility>

#include "driver.hpp"

struct _ze_event_pool_handle_t {
  ze_context_handle_t context;
  ze_event_pool_desc_t description;
  std::set<std::uint32_t> taken = {};
};

struct _ze_event_handle_t {
  ze_event_pool_handle_t pool;
  ze_event_desc_t description;
  std::optional<ze_kernel_timestamp_data_t> signalled = {};
};

struct _ze_command_list_handle_t {
  struct Command {
    std::function<void()> work;
    ze_event_handle_t event;
  };
  ze_context_handle_t context;
  const fake::Section* card;
  std::uint32_t group;
  bool is_immediate = false;
  bool is_closed = false;
  bool is_running = false;
  bool needs_barrier = false;
  std::vector<Command> commands = {};
};

struct _ze_command_queue_handle_t {
  ze_context_handle_t context;
  std::uint32_t group;
  std::vector<ze_command_list_handle_t> waiting = {};
};

namespace {

using fake::require;

template <class Object>
ze_result_t adopt(Object** handle, Object object) {
  ++object.context->live_handles;
  *handle = new Object(std::move(object));
  return ZE_RESULT_SUCCESS;
}

template <class Object>
ze_result_t release(Object* object) {
  --object->context->live_handles;
  delete object;
  return ZE_RESULT_SUCCESS;
}

ze_result_t allocate(ze_context_handle_t context, std::size_t size, std::size_t alignment,
                     void** address) {
  require(size > 0 && (alignment & (alignment - 1)) == 0, "an allocation has a size and alignment");
  *address = std::aligned_alloc(4096, (size + 4095) / 4096 * 4096);
  std::memset(*address, 0xFF, size);
  context->allocations[static_cast<std::byte*>(*address)] = size;
  return ZE_RESULT_SUCCESS;
}

ze_result_t append(ze_command_list_handle_t list, std::function<void()> work,
                   ze_event_handle_t event) {
  require(!list->is_closed, "a closed list takes no commands");
  if (list->is_immediate) {
    work();
    return ZE_RESULT_SUCCESS;
  }
  require(!list->needs_barrier, "a barrier stands between commands that share memory");
  list->needs_barrier = true;
  list->commands.push_back({std::move(work), event});
  return ZE_RESULT_SUCCESS;
}

// With the line "step", each command takes that many microseconds times a power of two: the
// greatest that the host's clock allows. The counter wraps during every run.
void execute(_ze_command_list_handle_t& list) {
  const auto start = std::chrono::steady_clock::now();
  for (const auto& command : list.commands) command.work();
  const auto count = static_cast<double>(list.commands.size());
  const double step = 1e-6 * list.card->number("step");
  std::this_thread::sleep_for(std::chrono::duration<double>(step * count));
  double each =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
  if (step > 0) each = step * std::exp2(std::floor(std::log2(each / step)));

  const std::uint64_t mask = ~0ULL >> (64 - list.card->number("timer_bits", 32));
  const auto ticks_after = [&](std::size_t commands) {
    const double ticks = commands * each * list.card->number("timer_hz", 19'200'000);
    return (std::llround(ticks) - 5ULL) & mask;
  };
  for (std::size_t i = 0; i < list.commands.size(); ++i) {
    ze_event_handle_t event = list.commands[i].event;
    if (event == nullptr) continue;
    require(!event->signalled, "an event is reset before it is used again");
    event->signalled = {ticks_after(i), ticks_after(i + 1)};
  }
}

}  // namespace

std::size_t fake::room_at(ze_context_handle_t context, const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = context->allocations.upper_bound(byte);
  if (after == context->allocations.begin()) return 0;
  const auto [start, size] = *std::prev(after);
  return byte < start + size ? start + size - byte : 0;
}

ze_result_t zeContextCreate(ze_driver_handle_t, const ze_context_desc_t* description,
                            ze_context_handle_t* context) {
  FAKE_ENTER(nullptr);
  require(description->stype == ZE_STRUCTURE_TYPE_CONTEXT_DESC, "a context is described");
  fake::log("context");
  *context = new _ze_context_handle_t;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextDestroy(ze_context_handle_t context) {
  require(context->live_handles == 0 && context->allocations.empty(), "a context goes last");
  delete context;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context,
                             const ze_device_mem_alloc_desc_t* description, std::size_t size,
                             std::size_t alignment, ze_device_handle_t device, void** address) {
  FAKE_ENTER(device->card);
  require(description->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, "memory is described");
  require(size <= device->card->number("allocation"), "an allocation is within the limit");
  allocate(context, size, alignment, address);
  context->holders[*address] = device;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t* description,
                           std::size_t size, std::size_t alignment, void** address) {
  require(description->stype == ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, "memory is described");
  return allocate(context, size, alignment, address);
}

ze_result_t zeMemFree(ze_context_handle_t context, void* address) {
  require(context->allocations.erase(static_cast<std::byte*>(address)) == 1,
          "memory is freed once");
  context->holders.erase(address);
  std::free(address);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeImageCreate(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_image_desc_t* description, ze_image_handle_t* image) {
  const auto [layout, type, x, y, z, w] = description->format;
  require(description->stype == ZE_STRUCTURE_TYPE_IMAGE_DESC &&
              description->type == ZE_IMAGE_TYPE_2D &&
              layout == ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 && type == ZE_IMAGE_FORMAT_TYPE_UINT &&
              x == 0 && y == 1 && z == 2 && w == 3,
          "an image has rows of four u32 in their order");
  require(description->width == sonde::kit::image_width && description->height > 0 &&
              description->height <= fake::image_side(*device->card),
          "an image is within the limit");
  adopt(image, {context, std::vector<std::byte>(16 * description->width * description->height)});
  context->images.insert(*image);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeImageDestroy(ze_image_handle_t image) {
  image->context->images.erase(image);
  return release(image);
}

ze_result_t zeCommandListAppendImageCopyFromMemory(ze_command_list_handle_t list,
                                                   ze_image_handle_t image, const void* from,
                                                   const ze_image_region_t* region,
                                                   ze_event_handle_t event, std::uint32_t,
                                                   ze_event_handle_t*) {
  require(region == nullptr && image->texels.size() <= fake::room_at(list->context, from),
          "an image is filled from a buffer that is as large");
  return append(
      list, [=] { std::memcpy(image->texels.data(), from, image->texels.size()); }, event);
}

ze_result_t zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t* description,
                              std::uint32_t, ze_device_handle_t*, ze_event_pool_handle_t* pool) {
  require(description->stype == ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, "a pool is described");
  return adopt(pool, {context, *description});
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t pool) {
  require(pool->taken.empty(), "a pool outlives its events");
  return release(pool);
}

ze_result_t zeEventCreate(ze_event_pool_handle_t pool, const ze_event_desc_t* description,
                          ze_event_handle_t* event) {
  require(description->stype == ZE_STRUCTURE_TYPE_EVENT_DESC &&
              description->index < pool->description.count &&
              pool->taken.insert(description->index).second,
          "an event has a place of its own in its pool");
  *event = new _ze_event_handle_t{pool, *description};
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventDestroy(ze_event_handle_t event) {
  event->pool->taken.erase(event->description.index);
  delete event;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostReset(ze_event_handle_t event) {
  require((event->pool->description.flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0,
          "the host can see the event");
  event->signalled.reset();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t event,
                                        ze_kernel_timestamp_result_t* times) {
  FAKE_ENTER(nullptr);
  require((event->pool->description.flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0,
          "the event's pool keeps timestamps");
  if (!event->signalled) return ZE_RESULT_NOT_READY;
  *times = {*event->signalled, {}};
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListCreate(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_list_desc_t* description,
                                ze_command_list_handle_t* list) {
  require(description->stype == ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, "a list is described");
  return adopt(list, {context, device->card, description->commandQueueGroupOrdinal});
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t* description,
                                         ze_command_list_handle_t* list) {
  FAKE_ENTER(device->card);
  require(description->stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC &&
              description->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
          "an immediate list that nobody waits for is synchronous");
  return adopt(list, {context, device->card, description->ordinal, true});
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list) {
  require(!list->is_running, "a running list is not destroyed");
  return release(list);
}

ze_result_t zeCommandListClose(ze_command_list_handle_t list) {
  list->is_closed = true;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListReset(ze_command_list_handle_t list) {
  require(!list->is_running, "a running list is not reset");
  *list = {list->context, list->card, list->group, list->is_immediate};
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, ze_event_handle_t,
                                       std::uint32_t, ze_event_handle_t*) {
  list->needs_barrier = false;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void* to, const void* from,
                                          std::size_t size, ze_event_handle_t event, std::uint32_t,
                                          ze_event_handle_t*) {
  for (const void* end : {static_cast<const void*>(to), from}) {
    const std::size_t room = fake::room_at(list->context, end);
    require(room == 0 || size <= room, "a copy stays within its allocation");
  }
  if (list->group == 1) fake::log("copy engine");
  if (const auto& holders = list->context->holders;
      holders.contains(to) && holders.contains(from)) {
    const _ze_device_handle_t& holder = *holders.at(to);
    require(fake::are_joined(list->card, holder.card), "a device reaches only its peers' memory");
    fake::log("copy to bus " + holder.card->text("bus") + " tile " +
              std::to_string(holder.tile.value_or(0)));
  }
  return append(list, [=] { std::memcpy(to, from, size); }, event);
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list,
                                            ze_kernel_handle_t kernel,
                                            const ze_group_count_t* groups, ze_event_handle_t event,
                                            std::uint32_t, ze_event_handle_t*) {
  FAKE_ENTER(list->card);
  require(list->group == 0, "a kernel goes to a compute engine");
  return append(list, fake::capture_launch(kernel, *groups), event);
}

ze_result_t zeCommandQueueCreate(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_command_queue_desc_t* description,
                                 ze_command_queue_handle_t* queue) {
  require(description->stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC && description->index == 0 &&
              description->ordinal < 2 - device->card->number("integrated"),
          "a queue is on an engine that exists");
  return adopt(queue, {context, description->ordinal});
}

ze_result_t zeCommandQueueDestroy(ze_command_queue_handle_t queue) { return release(queue); }

ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t queue, std::uint32_t count,
                                              ze_command_list_handle_t* lists, ze_fence_handle_t) {
  for (ze_command_list_handle_t list : std::span(lists, count)) {
    require(list->is_closed && list->group == queue->group,
            "a list is closed, and for that engine");
    list->is_running = true;
    queue->waiting.push_back(list);
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t queue, std::uint64_t) {
  for (ze_command_list_handle_t list : std::exchange(queue->waiting, {})) {
    list->is_running = false;
    FAKE_ENTER(list->card);
    execute(*list);
  }
  return ZE_RESULT_SUCCESS;
}

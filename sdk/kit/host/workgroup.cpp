// Runs a workgroup's threads in turn, each as a fiber if the kernel has barriers.
#include <ucontext.h>

#include <sonde/kit/host.hpp>
#include <vector>

namespace sonde::kit {

using HostEntry = void (*)(const HostThread&);
HostEntry host_entry(std::size_t kernel);  // Generated, in the order of kernels().

namespace {

class Fibers {
 public:
  static thread_local Fibers* running;

  Fibers(HostEntry entry, std::uint32_t count)
      : entry_(entry), fibers_(count), stacks_(std::make_unique_for_overwrite<Stack[]>(count)) {}

  void run(HostThread thread) {
    running = this;
    for (thread.local = 0; thread.local < fibers_.size(); ++thread.local) {
      Fiber& fiber = fibers_[thread.local];
      fiber.thread = thread;
      fiber.done = false;
      getcontext(&fiber.context);
      fiber.context.uc_stack = {
          .ss_sp = stacks_[thread.local].data(), .ss_flags = 0, .ss_size = sizeof(Stack)};
      fiber.context.uc_link = &scheduler_;
      makecontext(&fiber.context, start, 0);
    }
    for (bool waiting = true; waiting;) {
      waiting = false;
      for (Fiber& fiber : fibers_) {
        current_ = &fiber;
        if (!fiber.done) swapcontext(&scheduler_, &fiber.context);
        waiting = waiting || !fiber.done;
      }
    }
    running = nullptr;
  }

  void yield() { swapcontext(&current_->context, &scheduler_); }

 private:
  using Stack = std::array<std::byte, 64 << 10>;
  struct Fiber {
    ucontext_t context;
    HostThread thread;
    bool done;
  };

  static void start() {
    running->entry_(running->current_->thread);
    running->current_->done = true;
  }

  HostEntry entry_;
  std::vector<Fiber> fibers_;
  std::unique_ptr<Stack[]> stacks_;
  ucontext_t scheduler_{};
  Fiber* current_ = nullptr;
};

thread_local Fibers* Fibers::running = nullptr;

}  // namespace

void host_barrier() {
  if (Fibers::running == nullptr)
    throw PluginError(SONDE_FAILED, "a kernel with barriers must declare SHARED");
  Fibers::running->yield();
}

void run_on_host(const KernelInfo& kernel, void* const* buffers, const Parameters& parameters,
                 std::uint32_t first, std::uint32_t end) {
  const HostEntry entry = host_entry(static_cast<std::size_t>(&kernel - kernels().data()));
  HostThread thread{buffers, parameters.data(), first, 0};
  if (kernel.shared_bytes > 0) {
    for (Fibers fibers(entry, kernel.workgroup); thread.group < end; ++thread.group)
      fibers.run(thread);
    return;
  }
  for (; thread.group < end; ++thread.group) {
    for (thread.local = 0; thread.local < kernel.workgroup; ++thread.local) entry(thread);
  }
}

}  // namespace sonde::kit

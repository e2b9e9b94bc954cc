// Owners of a context and of the handles that belong to it.
#pragma once

#include <functional>
#include <utility>

#include "driver.hpp"

namespace sonde::cuda {

// A device's primary context, which a host that uses CUDA itself shares.
class Context {
 public:
  Context(const Runtime& runtime, CUdevice device) : cuda(runtime), device_(device) {
    cuda.check(cuda.cuDevicePrimaryCtxRetain(&handle_, device), "opening the device");
  }
  ~Context() { cuda.cuDevicePrimaryCtxRelease_v2(device_); }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  CUcontext handle() const { return handle_; }

  // Makes it the calling thread's context, and then puts back the one before. If that fails, the
  // calls within the scope say so.
  class Scope {
   public:
    explicit Scope(const Context& context)
        : cuda_(context.cuda),
          pushed_(cuda_.cuCtxPushCurrent_v2(context.handle_) == CUDA_SUCCESS) {}
    ~Scope() {
      CUcontext popped = nullptr;
      if (pushed_) cuda_.cuCtxPopCurrent_v2(&popped);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    const Runtime& cuda_;
    bool pushed_;
  };

  // Makes one checked call in this context.
  template <class Function, class... Arguments>
  void call(std::string_view doing, Function* function, Arguments... arguments) const {
    const Scope scope(*this);
    cuda.check(function(arguments...), doing);
  }

  const Runtime& cuda;

 private:
  CUdevice device_;
  CUcontext handle_ = nullptr;
};

// Destroys a handle in its context. The result is not checked: the device may already be lost.
template <class Handle>
class Owned {
 public:
  template <class Result>
  Owned(const Context& context, Result (*destroy)(Handle)) : context_(context), destroy_(destroy) {}
  Owned(Owned&& other) noexcept
      : context_(other.context_),
        destroy_(std::move(other.destroy_)),
        handle_(std::exchange(other.handle_, Handle{})) {}
  ~Owned() {
    if (handle_ == Handle{}) return;
    const Context::Scope scope(context_);
    destroy_(handle_);
  }

  Handle get() const { return handle_; }
  // For the call that creates it.
  Handle* out() { return &handle_; }

 private:
  const Context& context_;
  std::function<void(Handle)> destroy_;
  Handle handle_{};
};

}  // namespace sonde::cuda

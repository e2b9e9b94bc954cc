// An open GPU, and its memory.
#pragma once

#include <sonde/kit/compute_device.hpp>

#include "devices.hpp"

namespace sonde::levelzero {

// That can be allocated, and that a kernel built without special flags can address.
std::uint64_t largest_buffer(const Device& device);

class Context {
 public:
  // Throws SONDE_UNSUPPORTED for a device that takes no kernels.
  explicit Context(const std::string& key);

  ze_context_handle_t handle() const { return handle_.get(); }

  const Api api;
  const Device device;

 private:
  Owned<ze_context_handle_t> handle_;
};

class Memory : public kit::Buffer {
 public:
  enum class Place : std::uint8_t { device, host };

  Memory(const Context& context, Place place, std::uint64_t bytes);
  ~Memory() override { context_.api.zeMemFree(context_.handle(), address_); }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  std::byte* address() const { return static_cast<std::byte*>(address_); }
  bool is_on_host() const { return place_ == Place::host; }

 private:
  const Context& context_;
  Place place_;
  void* address_ = nullptr;
};

}  // namespace sonde::levelzero

// The machine that the fake libraries play, and what they share.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <source_location>
#include <string>
#include <vector>

#include "api/hip.hpp"

// Ends the calling API function unless `result` is success.
#define FAKE_TRY(result) \
  if (const auto failure = static_cast<hipError_t>(result)) return failure

namespace sonde::fake {

struct Gpu {
  int installed = 0;  // Its place in the topology, whatever the masks.
  // The node's, its memory's, and l2_kibibytes.
  std::map<std::string, std::uint64_t> figures;
  hipError_t lost = hipSuccess;
  std::map<const char*, std::size_t> allocations;
  std::set<int> peers;

  std::string processor() const;
  std::string target() const;
  std::string unique_id() const;
  bool owns(const void* address, std::size_t bytes) const;
};

// As hipRuntimeGetVersion gives it.
int release();
// Those that HIP shows, by ordinal.
std::vector<Gpu>& gpus();
int& current_device();
inline Gpu& current_gpu() { return gpus().at(current_device()); }
// Handles and allocations that are yet to be destroyed.
int& live_handles();

std::optional<std::string> setting(const std::string& name, const Gpu* gpu = nullptr);
void log(const std::string& event);
// Logs a broken rule.
hipError_t breach(const std::string& rule, hipError_t result = hipErrorInvalidValue);
// Misbehaves as the settings ask, and gives the error code to return, or 0.
unsigned misbehave(const std::string& function, const Gpu* gpu = nullptr);
// What a function of a device does first.
hipError_t enter(int device = current_device(),
                 std::source_location where = std::source_location::current());

template <class Handle>
hipError_t create(Handle** handle, Handle value = {}) {
  *handle = new Handle(std::move(value));
  ++live_handles();
  return hipSuccess;
}

template <class Handle>
hipError_t destroy(Handle* handle) {
  delete handle;
  --live_handles();
  return hipSuccess;
}

// Work runs only when the host waits for it, so that a missing wait shows.
struct Work {
  double seconds = 0;  // On the virtual clock.
  std::function<void()> run;
};
hipError_t enqueue(hipStream_t stream, Work work);
bool is_capturing(hipStream_t stream);

struct Compiled {
  std::string code;  // Empty if it failed.
  std::string log;
};
// With the real clang. `options` are words for a shell.
Compiled compile(const std::string& source, const std::string& target, const std::string& options);

}  // namespace sonde::fake

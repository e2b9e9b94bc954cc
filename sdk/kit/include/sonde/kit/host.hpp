// The portable kernels' host build, for fake drivers and tests. It is right, not fast.
#pragma once

#include <cstdint>
#include <memory>
#include <sonde/kit/compute_device.hpp>
#include <string_view>

namespace sonde::kit {

struct HostThread {
  void* const* buffers;
  const std::uint32_t* parameters;
  std::uint32_t group;
  std::uint32_t local;
};

// Runs workgroups [first, end) of a portable kernel on the calling thread.
void run_on_host(const KernelInfo& kernel, void* const* buffers, const Parameters& parameters,
                 std::uint32_t first, std::uint32_t end);

// A device with those traits, whose memory is the host's.
std::unique_ptr<ComputeDevice> make_host_device(const Traits& traits);

void host_barrier();

}  // namespace sonde::kit

#pragma once

#include <cstdint>
#include <sonde/kit/compute_device.hpp>

namespace sonde::kit {

// A device's timestamp counter, which wraps.
struct TickCounter {
  std::uint32_t valid_bits = 0;
  double period_nanoseconds = 0;

  bool exists() const { return valid_bits > 0 && period_nanoseconds > 0; }

  // The time between two readings, or the host's for the same wait where they cannot be trusted.
  double seconds(std::uint64_t start, std::uint64_t end, double host_seconds) const {
    const std::uint64_t mask = valid_bits >= 64 ? ~0ULL : (1ULL << valid_bits) - 1;
    const double tick = period_nanoseconds * 1e-9;
    const bool may_have_lapped = host_seconds > static_cast<double>(mask) * tick;
    if (may_have_lapped) return host_seconds;
    return checked_seconds(static_cast<double>((end - start) & mask) * tick, host_seconds);
  }
};

}  // namespace sonde::kit

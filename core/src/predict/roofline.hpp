// What a device's ceilings say of an operation's time.
#pragma once

#include <algorithm>
#include <array>
#include <sonde/prediction.hpp>

#include "model/query.hpp"

namespace sonde {

// The ceilings that bound one operation and type on one device. A rate of 0 is unknown.
class Roofline {
 public:
  Roofline() = default;
  // Uses derived peaks where nothing was measured.
  Roofline(const Device& device, const Operation& operation, DataType type);

  bool is_known() const { return rate_ > 0 && bandwidth_ > 0; }
  bool is_measured() const { return measured_; }
  Basis basis() const {
    return measured_ ? Basis::roofline : (guessed_ ? Basis::estimated : Basis::derived);
  }
  bool is_disturbed() const { return disturbed_; }
  double rate() const { return rate_; }
  double bandwidth() const { return bandwidth_; }
  double launch_seconds() const { return launch_seconds_; }

  // A verified run that beats the known rate used a unit that no ceiling covers.
  void allow_rate(double reached) { rate_ = rate_ > 0 ? std::max(rate_, reached) : 0; }

  // Fills in what is unknown.
  void assume(double rate, double bandwidth) {
    if (rate_ == 0) rate_ = rate;
    if (bandwidth_ == 0) bandwidth_ = bandwidth;
  }
  // The least time that the ceilings allow, with the data in the nearest cache that holds it.
  double least_seconds(const Work& work) const;
  bool is_bound_by_memory(const Work& work) const {
    return work.bytes * rate_ > work.operations * bandwidth_;
  }
  // The time that one piece of the work should take.
  double serial_seconds(const Work& work) const {
    return piece_rate_ > 0 ? work.serial_operations() / piece_rate_ : 0;
  }
  // The longer of least_seconds and serial_seconds.
  double likely_seconds(const Work& work) const;

 private:
  struct Cache {
    double bytes = 0;
    double bandwidth = 0;
  };

  double rate_ = 0;
  double bandwidth_ = 0;
  double piece_rate_ = 0;
  double launch_seconds_ = 0;
  std::array<Cache, 3> caches_{};
  bool measured_ = true;
  bool guessed_ = false;
  bool disturbed_ = false;
};

// The total size of all instances of the last-level cache. 0 if it is unknown.
double last_cache_bytes(const Device& device);

// The ceilings that a Roofline of these cases reads, as patterns for BenchOptions::only.
std::vector<std::string> ceilings_for(const std::vector<Case>& cases);

// The ceilings that a job of these cases depends on for right results, also as patterns.
std::vector<std::string> ceilings_used_by(const std::vector<Case>& cases);

}  // namespace sonde

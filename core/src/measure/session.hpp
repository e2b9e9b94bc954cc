// One device in its worker, held by this process alone while it is measured.
#pragma once

#include <functional>

#include "discovery/discovery.hpp"
#include "model/chips.hpp"
#include "model/faults.hpp"
#include "platform/files.hpp"
#include "store/capability_cache.hpp"
#include "worker/sampler.hpp"

namespace sonde {

// A figure, or why there is none.
struct Attempt {
  std::optional<Measurement> measurement = {};
  Problem problem = {};

  bool is_fault() const { return !problem.empty() && sonde::is_fault(problem.cause); }
};

// Adds the fault to a run's results, under a ceiling's or case's name.
void note_fault(Device& run, const std::string& name, const Problem& problem,
                std::optional<Case> what = {});

// Thrown on opening a device whose share is not the one that was probed: a power limit changes
// without touching any file that a probe could name.
class ShareChanged : public std::exception {};

// How a session treats a device that others are using.
enum class Claim : std::uint8_t {
  named,  // Measure it anyway.
  // Skip a GPU that is in use, full or masked, but wait for another Sonde process to finish.
  usual,
  yielding,  // Skip any device that is in use, and never wait.
};

class DeviceSession {
 public:
  DeviceSession(const Settings& settings, const Inventory& inventory, const Device& device,
                Claim claim);
  ~DeviceSession();

  const Device& device() const { return device_; }
  double timeout() const { return settings_.timeout(); }
  // The device with no figures or faults, for a run to fill.
  Device blank_run() const;
  // The device with what is stored now, which another process may have added to.
  Device stored_device() const;
  const CapabilityCache& cache() const { return cache_; }
  const std::string& entry() const { return route_.entry; }
  // How long it waited for another process to finish with the chip.
  double waited_seconds() const { return lock_.waited_seconds(); }

  // Opens the device, and stores what it offers. If that fails there are no offers, and obstacle()
  // says why.
  const std::vector<Offer>& offers();
  // The open device's stored operations. Its offers are included even if there is no cache.
  Operations operations() const;
  const Problem& obstacle() const { return obstacle_; }
  // For a device that has only just been probed.
  void ignore_share() { checks_share_ = false; }

  // How much of the free memory a case may take. Set it before the device is opened.
  void take_share_of_memory(double share) { memory_share_ = share; }
  std::uint64_t memory_bytes() const { return memory_bytes_; }

  Sampling usual_sampling() const;
  // Filling the buffer for memory.read keeps a CPU's cores busy for as long as a warm-up would.
  bool is_warm_up(const Offer& offer) const {
    return device_.runs_on_cpu() && offer.ceiling == SONDE_CEILING_MEMORY_READ;
  }
  Attempt measure(const Offer& offer, Sampling sampling,
                  const std::function<void()>& meanwhile = {}, double extra_wait_seconds = 0);
  // Also gives the device's status from the middle of the run: a driver forgets its reasons for
  // throttling once the load has gone.
  Attempt measure_and_watch(const Offer& offer, const Sampling& sampling, Properties& status);

 private:
  void check_status();
  ChipState read_chip_state();
  std::uint64_t available_memory(const ChipState& chip) const;
  bool open();
  Problem failure_in(const Reply& reply) const;

  const Settings& settings_;
  const Inventory& inventory_;
  const Device& device_;
  const Route& route_;
  Claim claim_;
  CapabilityCache cache_;
  platform::FileLock lock_;
  Channel channel_;
  std::optional<Channel> watcher_;
  std::optional<std::vector<Offer>> offers_;
  Problems problems_;
  Problem obstacle_;
  double memory_share_ = 0.25;
  std::uint64_t memory_bytes_ = 0;
  int restarts_left_ = 3;
  bool is_open_ = false;
  bool is_warm_ = false;
  bool checks_share_ = true;
};

}  // namespace sonde

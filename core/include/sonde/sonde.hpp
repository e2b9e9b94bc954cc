// Sonde's C++ API. docs/api.md is its guide.
#pragma once

#include <memory>
#include <sonde/model.hpp>
#include <sonde/options.hpp>
#include <sonde/parse.hpp>
#include <sonde/support.hpp>

namespace sonde {

// Finds devices when first asked, from the cache if that still holds. It measures, or opens a
// device, only when told to. Any thread may call it, and between calls it holds no process, thread
// or file. A device is named by its id or key; a name that is not there throws InputError.
class SONDE_API Registry {
 public:
  explicit Registry(Options options = {});
  Registry(Registry&&) noexcept;
  Registry& operator=(Registry&&) noexcept;
  ~Registry();

  // The devices, with the ceilings measured so far. Later calls do not change it.
  std::shared_ptr<const Machine> machine() const;
  // Probes again, whatever the cache holds.
  void refresh();
  // Asks the drivers. With no names, of every device.
  std::vector<Status> status(const std::vector<std::string>& devices = {}) const;

  // Measures ceilings and stores them. The answer has those devices, with this run's figures.
  Machine bench(const BenchOptions& options = {});
  // Times cases of the catalogue, by every implementation or the one that a case names, and stores
  // the timings. What has no kernel on a device is estimated from building blocks timed there.
  std::vector<SupportRow> time(const std::vector<Case>& cases, const TimingOptions& options = {});
  // The same answer from what is known already.
  std::vector<SupportRow> support(const std::vector<Case>& cases,
                                  const std::vector<std::string>& devices = {}) const;

  struct CacheInfo {
    std::string folder;
    std::uint64_t entries = 0;  // Devices that have measurements.
    std::uint64_t bytes = 0;
  };
  CacheInfo cache_info() const;
  // Drops what Sonde can find or measure again.
  void clear_cache();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sonde

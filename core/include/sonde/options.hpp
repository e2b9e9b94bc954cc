// How a Registry is set up, and how it is asked to measure.
#pragma once

#include <sonde/plugin.h>

#include <functional>
#include <optional>
#include <sonde/export.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sonde {

// The time allowed for measuring what an answer lacks, where no budget is given.
inline constexpr double usual_budget_seconds = 3;

// The host cancelled the call. Data that was already stored is intact, and the registry can still
// be used.
class SONDE_API Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

// An option that is left empty is taken from the matching SONDE_* variable, or else its default.
struct Options {
  // Searched first, in place of SONDE_PLUGIN_PATH.
  std::vector<std::string> plugin_folders = {};
  // Plugins to run in this process, with no isolation and no deadline. They come before any file.
  std::vector<sonde_plugin_entry_fn> in_process_plugins = {};
  std::vector<std::string> backends = {};      // The only ones to use.
  std::optional<double> timeout_seconds = {};  // For each answer from a plugin: 30 by default.
  std::string cache_folder = {};
  std::string data_folder = {};
  // May be called from any thread, during any call. The level is a SONDE_LOG_* value.
  std::function<void(int level, std::string_view message)> log = {};
  // Called before each case is measured, on the caller's thread.
  std::function<void(std::string_view device, std::string_view what)> progress = {};
  // Polled from any thread, about 50 times a second, while a call waits for a plugin or a lock. If
  // it returns true, that call ends its workers and throws Cancelled.
  std::function<bool()> cancelled = {};
  // If false, only in_process_plugins are used: no plugin file is loaded and no process starts.
  bool plugin_files = true;
  // A file from `sonde export`, or "-" for standard input, to answer from in place of this machine.
  // No plugin, cache or data is used, and of the options above only `backends` counts.
  std::string snapshot = {};
  // More snapshot files, whose devices join this machine's in predictions and comparisons. A device
  // from laptop.json is named like cuda:0@laptop, and @laptop names all of them.
  std::vector<std::string> beside = {};
};

struct BenchOptions {
  // Ids or keys. If empty, every usable device that no other process is using.
  std::vector<std::string> devices = {};
  std::vector<std::string> only = {};  // Patterns of ceilings' names, such as "compute.*".
  bool full = false;
  std::optional<double> budget_seconds = {};  // For each device.
  bool reuse = false;  // Measure only what the cache lacks, and never on a device that is in use.
  bool yield = false;  // Skip a device that is in use or being measured, even if it is named.
  // Afterwards, run each ceiling's load for this long. If `only` is empty, just the hottest load is
  // run.
  std::optional<double> sustained_seconds = {};
};

struct CacheInfo {
  std::string folder;
  std::uint64_t entries = 0;  // Devices that have measurements.
  std::uint64_t bytes = 0;
};

struct TimingOptions {
  std::vector<std::string> devices = {};  // As in BenchOptions.
  std::uint32_t iterations = 0;  // Iterations in each launch. 0 chooses the number by time.
  std::optional<double> budget_seconds = {};
  bool reuse = false;
  bool with_ceilings = false;  // Also measure uncached ceilings that Support::tier needs.
};

}  // namespace sonde

// What was measured of each device.
#pragma once

#include <sonde/model.hpp>
#include <unordered_set>

#include "model/figures.hpp"
#include "model/probe.hpp"
#include "platform/log.hpp"

namespace sonde {

using Ceilings = std::map<std::string, Measurement, std::less<>>;

// Whether a new measurement takes the place of an older one. Other work only ever slows a run, so a
// disturbed one replaces no clean one, and no better one.
inline bool supersedes(const Measurement& fresh, const Measurement& old) {
  return !fresh.disturbed ||
         (old.disturbed && speed_ratio(fresh.value, old.value, fresh.unit) >= 1);
}

// Takes each fresh measurement that supersedes the kept one.
void update(Ceilings& kept, const Ceilings& fresh);

using Editions = std::map<std::string, std::string, std::less<>>;  // By the library's path.

struct StoredOperations {
  Editions libraries;  // The operations hold while these are unchanged.
  std::string search;  // The offers hold while the search for libraries is.
  Operations operations;
};

// Throws std::invalid_argument for bytes that are not a packed one.
StoredOperations stored_operations_from(std::string_view bytes);

// The user's folder, over an administrator's that is only read.
class CapabilityCache {
 public:
  CapabilityCache(std::string folder, std::string system_folder, platform::LogSink log)
      : folder_(std::move(folder)),
        system_folder_(std::move(system_folder)),
        log_(std::move(log)) {}

  // Identifies this machine's entries. It differs between identical nodes that share a home folder,
  // but is the same for one node's containers.
  std::string this_machine() const;
  // An entry's name covers the machine, backend and device, and everything that a measurement
  // depends on.
  static std::string entry_for(const std::string& machine, const std::string& plugin_version,
                               const Device& device);
  // The entry for faults of the card itself, which another driver or share would not mend.
  static std::string card_entry(const std::string& entry, const Device& device);
  // A suffix for an entry's name. The SONDE_* variables that a plugin names choose the libraries
  // behind its operations, so each setting of them has offers and timings of its own.
  static std::string variant_for(const std::vector<Dependency>& dependencies);

  // The paths of the files that a machine's entries have now.
  using Listing = std::unordered_set<std::string>;
  Listing files_of(const std::string& machine) const;
  // Gives the device its ceilings and its faults. Most of a device's files do not exist, so a
  // listing saves looking for them.
  void load(const std::string& entry, Device& device, const Listing* files = nullptr) const;
  // Adds a run's figures and faults to what is stored, and drops the figures that proved wrong.
  // Clears the faults of the ceilings that it measured, and of the `cleared` cases.
  void add_run(const std::string& entry, const Device& run,
               const std::set<std::string>& cleared = {}) const;

  // Operations have their own file, which listing devices does not read. The offers become unknown
  // once a library may have been installed or removed.
  Operations operations(const std::string& entry) const;
  void store(const std::string& entry, Operations operations) const;
  // Stores what the open device offers. Timings of an operation that has gained or lost an
  // implementation no longer say how fast it is, and are dropped.
  void store_offers(const std::string& entry, std::vector<Case> offered, Problems problems) const;

  // The ceilings that the device offered when they were last measured. Nothing before that.
  std::optional<std::vector<Offer>> ceiling_offers(const std::string& entry) const;
  void store_ceiling_offers(const std::string& entry, std::vector<Offer> offers) const;
  // Operations that are stored from now on stay valid until one of these libraries changes.
  void depend_on(const json::object& libraries);

  // The folder is made if needed. Both of these return empty text if there is no cache.
  std::string scratch_folder(const Device& device) const;
  std::string lock_path(const Device& device) const;

 private:
  void load_results(const std::string& entry, Device& device, const Listing* files) const;
  // Reads the user's file or, if there is none, the administrator's.
  template <class ReadFile, class Read>
  void read_either(ReadFile read_file, const std::string& name, const Read& read) const {
    if (!read_file(own_path(name), log_, read)) read_file(system_folder_ + "/" + name, log_, read);
  }
  // Empty if one of its libraries has changed.
  StoredOperations stored_operations(const std::string& entry) const;
  const std::string& library_search() const;
  std::string own_path(const std::string& name) const {
    return folder_.empty() ? "" : folder_ + "/" + name;
  }

  std::string folder_;
  std::string system_folder_;
  platform::LogSink log_;
  Editions libraries_;
  mutable std::string library_search_;
};

}  // namespace sonde

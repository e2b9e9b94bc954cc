#include "store/capability_cache.hpp"

#include <cmath>

#include "base/text.hpp"
#include "model/cases.hpp"
#include "model/faults.hpp"
#include "model/json_reading.hpp"
#include "platform/files.hpp"
#include "platform/system.hpp"
#include "store/cache_files.hpp"
#include "store/packing.hpp"

namespace sonde {
namespace {

// Rises when the sampling loop or a workload changes so that older figures do not compare.
constexpr int method_version = 1;

struct StoredResults {
  Device device;
  // Faults in the administrator's cache that this user has since measured clean, each with that
  // file's edition.
  std::map<std::string, std::string> overruled;
};

StoredResults read_stored(const std::string& path, const platform::LogSink& log) {
  StoredResults stored;
  const bool whole = read_cached(path, log, [&](const json::value& content) {
    const Place place(content);
    read_results(place, stored.device);
    place["overruled"].each_field([&](std::string_view name, const Place& edition) {
      stored.overruled.emplace(name, edition.text());
    });
  });
  if (!whole) stored = {};
  return stored;
}

void take_faults(Device& to, const Device& from) {
  for (const std::string& name : from.faults)
    add_fault(to, name, from.failures.at(name), details_of(from, name));
}

void drop_wrong_figures(Ceilings& figures, const Device& run) {
  for (const auto& [name, fault] : run.fault_details) {
    if (fault.cause == Cause::wrong_output) figures.erase(name);
  }
}

bool are_unchanged(const Editions& libraries) {
  return std::ranges::all_of(libraries, [](const auto& library) {
    return platform::library_edition(library.first) == library.second;
  });
}

std::set<std::string> implementations_of(const std::vector<Case>& offered, const Case& what) {
  std::set<std::string> names;
  for (const Case& offer : offered) {
    if (offer.type == what.type && offer.operation == what.operation)
      names.insert(offer.implementation);
  }
  return names;
}

// Ceilings come from the plugin's own kernels, so the variant after the "+" is dropped.
std::string ceilings_name(const std::string& entry) {
  return entry.substr(0, entry.find('+')) + ".json";
}

}  // namespace

void update(Ceilings& kept, const Ceilings& fresh) {
  for (const auto& [name, measurement] : fresh) {
    const auto [old, added] = kept.try_emplace(name, measurement);
    if (!added && supersedes(measurement, old->second)) old->second = measurement;
  }
}

StoredOperations stored_operations_from(std::string_view bytes) {
  constexpr std::int64_t year_10000 = 253'402'300'800;
  auto stored = unpacked<StoredOperations>(bytes);
  for (const Timing& timing : stored.operations.timings) {
    const Measurement& time = timing.measurement;
    if (!(time.value > 0 && std::isfinite(time.value + time.spread + time.work)) ||
        time.measured_at < 0 || time.measured_at >= year_10000)
      throw std::invalid_argument("a timing's figures are out of range");
  }
  return stored;
}

std::string CapabilityCache::this_machine() const {
  const std::string hardware = platform::describe_hardware();
  const std::string own = digest(platform::describe_installation() + hardware);
  // Within one boot, reuse the first identity that was seen, unless this one already has entries.
  const std::string alias = "views/" + digest(platform::boot_id() + hardware) + ".json";
  std::string first;
  read_either(read_cached, alias,
              [&](const json::value& content) { first = text_at(content, "machine"); });
  if (first.empty()) write_cached(own_path(alias), log_, json::object{{"machine", own}});
  const std::string entries = "devices/" + digest(own);
  const bool is_known =
      platform::file_info(own_path(entries)) || platform::file_info(system_folder_ + "/" + entries);
  return first.empty() || is_known ? own : first;
}

std::string CapabilityCache::entry_for(const std::string& machine,
                                       const std::string& plugin_version, const Device& device) {
  const std::string method = std::to_string(method_version);
  const std::vector<std::string_view> validity = {device.key,
                                                  device.name(),
                                                  device.properties.text(SONDE_KEY_UUID),
                                                  device.properties.text(SONDE_KEY_DRIVER_VERSION),
                                                  device.properties.text(SONDE_KEY_SHARE),
                                                  plugin_version,
                                                  method};
  return "devices/" + digest(machine) + "/" + device.backend + "-" + digest(join(validity, "\n"));
}

std::string CapabilityCache::card_entry(const std::string& entry, const Device& device) {
  const std::vector<std::string_view> card = {device.key, device.name(),
                                              device.properties.text(SONDE_KEY_UUID)};
  return entry.substr(0, entry.rfind('/') + 1) + device.backend + "-" + digest(join(card, "\n"));
}

std::string CapabilityCache::variant_for(const std::vector<Dependency>& dependencies) {
  std::string settings;
  for (const auto& [kind, name, state] : dependencies) {
    if (kind == SONDE_DEPENDS_VARIABLE && name.starts_with("SONDE_") && !state.empty())
      settings.append(name).append(state);
  }
  return settings.empty() ? "" : "+" + digest(settings);
}

void CapabilityCache::load(const std::string& entry, Device& device, const Listing* files) const {
  load_results(entry, device, files);
  if (device.runs_on_cpu()) return;
  Device card;
  load_results(card_entry(entry, device), card, files);
  take_faults(device, card);
}

CapabilityCache::Listing CapabilityCache::files_of(const std::string& machine) const {
  const std::string folder = "devices/" + digest(machine) + "/";
  Listing files;
  for (const std::string& place : {own_path(folder), system_folder_ + "/" + folder}) {
    for (const std::string& name : platform::names_in(place)) files.insert(place + name);
  }
  return files;
}

void CapabilityCache::load_results(const std::string& entry, Device& device,
                                   const Listing* files) const {
  const auto read = [&](const std::string& path) {
    return files == nullptr || files->contains(path) ? read_stored(path, log_) : StoredResults();
  };
  StoredResults own = read(own_path(ceilings_name(entry)));
  const std::string system_path = system_folder_ + "/" + ceilings_name(entry);
  Device system = read(system_path).device;
  for (const auto& [name, edition] : own.overruled) {
    if (edition == platform::edition_of(system_path)) clear_fault(system, name);
  }
  device.measurements = std::move(system.measurements);
  drop_wrong_figures(device.measurements, own.device);
  device.measurements.merge(own.device.measurements);  // Leaves behind those that both have.
  update(device.measurements, own.device.measurements);
  clear_faults(device);
  take_faults(device, system);
  take_faults(device, own.device);
}

// Reads just before it writes, since without locks others may have stored meanwhile.
void CapabilityCache::add_run(const std::string& entry, const Device& run,
                              const std::set<std::string>& cleared) const {
  if (run.measurements.empty() && run.faults.empty() && cleared.empty()) return;
  auto [stored, overruled] = read_stored(own_path(ceilings_name(entry)), log_);
  const std::string system_path = system_folder_ + "/" + ceilings_name(entry);
  const Device system = read_stored(system_path, log_).device;

  std::set<std::string> clean = cleared;
  for (const auto& [name, figure] : run.measurements) clean.insert(name);
  if (!clean.empty()) clean.insert(whole_device);
  bool changes = !run.measurements.empty() || !run.faults.empty();
  for (const std::string& name : clean) {
    changes = changes || stored.faults.contains(name) || system.faults.contains(name);
    clear_fault(stored, name);
    if (system.faults.contains(name)) overruled[name] = platform::edition_of(system_path);
  }
  if (!changes) return;
  drop_wrong_figures(stored.measurements, run);
  update(stored.measurements, run.measurements);
  take_faults(stored, run);

  json::object content{{"backend", run.backend},
                       {"key", run.key},
                       {"name", run.name()},
                       {"driver_version", run.properties.text(SONDE_KEY_DRIVER_VERSION)},
                       {"share", run.properties.text(SONDE_KEY_SHARE)}};
  add_results(content, stored);
  if (!overruled.empty()) content["overruled"] = object_of(overruled);
  write_cached(own_path(ceilings_name(entry)), log_, std::move(content));
}

const std::string& CapabilityCache::library_search() const {
  if (library_search_.empty()) library_search_ = digest(platform::describe_library_search());
  return library_search_;
}

std::optional<std::vector<Offer>> CapabilityCache::ceiling_offers(const std::string& entry) const {
  std::optional<std::vector<Offer>> offers;
  read_either(read_cached, entry + ".offers.json", [&](const json::value& content) {
    if (text_at(content, "search") == library_search())
      offers = vector_from(content.at("offers"), offer_from);
  });
  return offers;
}

void CapabilityCache::store_ceiling_offers(const std::string& entry,
                                           std::vector<Offer> offers) const {
  std::erase_if(offers, [](const Offer& offer) { return offer.ceiling.empty(); });
  write_cached(own_path(entry + ".offers.json"), log_,
               json::object{{"offers", array_of(offers)}, {"search", library_search()}});
}

StoredOperations CapabilityCache::stored_operations(const std::string& entry) const {
  StoredOperations stored;
  read_either(read_cached_bytes, entry + ".operations",
              [&](std::string_view bytes) { stored = stored_operations_from(bytes); });
  if (!are_unchanged(stored.libraries)) stored = {};
  return stored;
}

Operations CapabilityCache::operations(const std::string& entry) const {
  StoredOperations stored = stored_operations(entry);
  if (!stored.search.empty() && stored.search == library_search())
    return std::move(stored.operations);
  return {.offered = {}, .timings = std::move(stored.operations.timings), .refusals = {}};
}

void CapabilityCache::store(const std::string& entry, Operations operations) const {
  // Some libraries are loaded only for their own cases, which an earlier run may have timed.
  StoredOperations stored{libraries_, library_search(), std::move(operations)};
  stored.libraries.merge(stored_operations(entry).libraries);
  write_cached_bytes(own_path(entry + ".operations"), log_, packed(stored));
}

void CapabilityCache::depend_on(const json::object& libraries) {
  for (const auto& [path, edition] : libraries) libraries_.emplace(path, string_from(edition));
}

void CapabilityCache::store_offers(const std::string& entry, std::vector<Case> offered,
                                   Problems problems) const {
  auto [libraries, search, stored] = stored_operations(entry);
  const auto is_same = [](const Case& one, const Case& other) {
    return one.shape == other.shape && one.with == other.with && is_same_kind(one, other);
  };
  const bool are_same = stored.offered && std::ranges::equal(*stored.offered, offered, is_same);
  if (are_same && search == library_search() && stored.problems == problems) return;
  if (!are_same && stored.offered) {
    const std::vector<Case>& before = *stored.offered;
    std::erase_if(stored.timings, [&](const Timing& timing) {
      return implementations_of(before, timing.what) != implementations_of(offered, timing.what);
    });
  }
  store(entry, {std::move(offered), std::move(stored.timings), {}, std::move(problems)});
}

std::string CapabilityCache::scratch_folder(const Device& device) const {
  const std::string folder = own_path("scratch/" + digest(device.backend));
  // The ABI's strings are UTF-8, and a home folder's name need not be.
  const bool can_pass = !folder.empty() && clean_text(folder.c_str()) == folder;
  return can_pass && platform::make_folders_for(folder + "/") ? folder : "";
}

// With the boot in its name, machines that share a home folder do not wait for each other.
std::string CapabilityCache::lock_path(const Device& device) const {
  return own_path("views/" + digest(platform::boot_id() + device.physical) + ".lock");
}

}  // namespace sonde

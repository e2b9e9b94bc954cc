#include "predict/context.hpp"

#include <algorithm>
#include <set>
#include <sonde/choices.hpp>

#include "base/text.hpp"
#include "discovery/datasheet_peaks.hpp"
#include "discovery/prober.hpp"
#include "measure/bench.hpp"
#include "measure/statuses.hpp"
#include "model/cases.hpp"
#include "platform/system.hpp"
#include "predict/model_store.hpp"
#include "store/snapshot_reading.hpp"

namespace sonde {
namespace {

// A recorded profile's backend needs no plugin.
void require_known_backends(const std::vector<std::string>& names, const Machine& machine) {
  std::set<std::string> known;
  for (const Backend& backend : machine.backends) {
    if (machine.recorded) known.insert(backend.name);
  }
  for (const PluginFile& plugin : machine.plugins) {
    if (plugin.cause != Cause::not_a_plugin) known.insert(plugin.name);
  }
  for (const Device& device : machine.devices) known.insert(device.backend);
  for (const std::string& name : names) {
    if (!known.contains(name))
      throw InputError("no backend is named '" + name + "'; " + suggestion(name, known));
  }
}

std::size_t position_in(const Inventory& inventory, const Device& device) {
  return static_cast<std::size_t>(&device - inventory.machine.devices.data());
}

// Damaged records are listed as the problems of a backend named "recorded".
void add_damaged_records(Machine& machine, const std::string& problem) {
  constexpr const char* name = "recorded";
  auto backend = std::ranges::find(machine.backends, name, &Backend::name);
  if (backend == machine.backends.end())
    backend = machine.backends.insert(backend, {name, State::failed, {}});
  if (std::ranges::count(backend->problems, problem, &Problem::text) == 0)
    backend->problems.emplace_back(problem, Cause::damaged_records);
}

}  // namespace

Problems damaged_records_in(const Machine& machine) {
  Problems damaged;
  for (const Backend& backend : machine.backends) {
    std::ranges::copy_if(backend.problems, std::back_inserter(damaged), [](const Problem& problem) {
      return problem.cause == Cause::damaged_records;
    });
  }
  return damaged;
}

std::vector<const Device*> devices_named(const Machine& machine,
                                         const std::vector<std::string>& names) {
  std::vector<const Device*> devices;
  if (!names.empty()) {
    std::set<const Device*> seen;
    for (const Device* device : machine.devices_named(names)) {
      if (seen.insert(device).second) devices.push_back(device);
    }
    return devices;
  }
  for (const Device& device : machine.devices) {
    if (!device.is_runtime()) devices.push_back(&device);
  }
  return devices;
}

Context::Context(const Options& options) : settings(options) {
  if (options.snapshot.empty()) return;
  Snapshot snapshot = read_snapshot(options.snapshot);
  // SONDE_BACKENDS applies to the live machine, not to a snapshot, so only the option counts.
  if (!options.backends.empty()) {
    if (options.beside.empty()) require_known_backends(settings.backends, snapshot.machine);
    keep_backends(snapshot, settings.backends);
  }
  load_snapshot(std::move(snapshot));
}

Context::Context(Settings given, Snapshot snapshot) : settings(std::move(given)) {
  load_snapshot(std::move(snapshot));
}

void Context::load_snapshot(Snapshot snapshot) {
  snapshot_ = std::make_unique<Snapshot>(std::move(snapshot));
  inventory_ = std::make_shared<Inventory>(
      Inventory{snapshot_->machine, std::vector<Route>(snapshot_->machine.devices.size())});
}

void Context::require_live(std::string_view doing) const {
  if (!is_snapshot()) return;
  throw InputError(std::string(doing) + " needs the live machine, and this is a snapshot of " +
                   snapshot_->machine.host);
}

const HostData& Context::data_to_change() const {
  require_live("changing a host's data");
  return host_data_;
}

std::shared_ptr<const Inventory> Context::inventory() {
  {
    const std::scoped_lock lock(mutex_);
    if (inventory_) return inventory_;
  }
  auto found = discover_all(false);
  replace(found);
  return found;
}

std::shared_ptr<const Inventory> Context::discover_all(bool refresh) const {
  auto found = std::make_shared<Inventory>(discover(settings, refresh));
  Machine& machine = found->machine;
  for (const std::string& damage : host_data_.apply_to(machine.devices))
    add_damaged_records(machine, damage);
  try {
    if (has_usable_gpu(machine)) {
      const Datasheets own = users_datasheets(settings.data_folder);
      for (Device& device : machine.devices) take_peaks_from(own, device.properties);
    }
  } catch (const InputError& error) {
    add_damaged_records(machine, error.what());
  }
  require_known_backends(settings.backends, machine);
  std::erase_if(machine.devices,
                [&](const Device& device) { return !is_wanted(settings, device.backend); });
  found->routes.resize(machine.devices.size());  // A host's profile has no route.
  return found;
}

std::shared_ptr<const Evidence> Context::evidence(Depth depth) {
  // Checking for new records costs more than a prediction, so do it at most every 10 ms.
  if (depth == Depth::timings && age_.seconds() - records_checked_at_ > 0.01) notice_new_records();
  std::shared_ptr<const Evidence>& kept = evidence_.at(static_cast<std::size_t>(depth));
  std::unique_lock lock(mutex_);
  if (kept) return kept;
  lock.unlock();
  inventory();
  lock.lock();
  const std::uint64_t generation = generation_;
  lock.unlock();

  const std::shared_ptr<const Inventory> known = inventory();
  std::string records_state = depth == Depth::timings && !is_snapshot() ? host_data_.state() : "";
  std::shared_ptr<Inventory> with_problems;
  const auto readable_records = [&](const Device& device) {
    Recorded found = records_of(*known, device);
    for (const std::string& damage : found.damage) {
      if (!with_problems) with_problems = std::make_shared<Inventory>(*known);
      add_damaged_records(with_problems->machine,
                          "some timings recorded for " + device.id() + " are not used: " + damage);
    }
    return std::move(found.records);
  };
  const auto operations_of = operations_in(*known);
  auto read = std::make_shared<const Evidence>(
      std::shared_ptr<const Machine>(known, &known->machine),
      [&](const Device& device) {
        if (depth == Depth::ceilings) return std::pair<Operations, std::vector<Record>>();
        return std::pair(operations_of(device), readable_records(device));
      },
      trainer());
  // Damaged records were found, so rebuild the evidence from the machine that lists them.
  if (with_problems &&
      damaged_records_in(with_problems->machine) != damaged_records_in(known->machine)) {
    replace(std::move(with_problems));
    return evidence(depth);
  }
  lock.lock();
  if (generation != generation_ || kept) return read;
  kept = read;
  if (depth == Depth::timings) records_state_.swap(records_state);
  return read;
}

TrainModel Context::trainer() const {
  return is_snapshot() ? TrainModel(TimingModel::train)
                       : models_kept_in(settings.cache_folder, settings.log);
}

void Context::refresh() {
  require_live("probing");
  replace(discover_all(true));
}

void Context::forget() { replace(nullptr); }

void Context::forget_evidence() {
  decltype(evidence_) old;  // Declared first, so that it is freed after the lock is released.
  const std::scoped_lock lock(mutex_);
  evidence_.swap(old);
  ++generation_;
}

void Context::notice_new_records() {
  records_checked_at_ = age_.seconds();
  if (is_snapshot()) return;
  const std::string state = host_data_.state();
  std::unique_lock lock(mutex_);
  const bool is_stale = evidence_.back() && state != records_state_;
  lock.unlock();
  if (is_stale) forget_evidence();
}

void Context::replace(std::shared_ptr<const Inventory> inventory) {
  {
    const std::scoped_lock lock(mutex_);
    inventory_.swap(inventory);
  }
  forget_evidence();
}

Recorded Context::records_of(const Inventory& inventory, const Device& device) const {
  return is_snapshot() ? Recorded{snapshot_->records.at(position_in(inventory, device))}
                       : host_data_.records(device);
}

std::function<Operations(const Device&)> Context::operations_in(const Inventory& inventory) const {
  return [this, &inventory, stored = cache()](const Device& device) {
    if (is_snapshot()) return snapshot_->operations.at(position_in(inventory, device));
    const Route& route = inventory.route_to(device);
    Operations operations = route.entry.empty() ? Operations{} : stored.operations(route.entry);
    add_faults_as_refusals(device, operations);
    return operations;
  };
}

std::vector<Status> Context::status(const std::vector<std::string>& devices) {
  const auto known = inventory();
  return read_statuses(settings, *known, devices_named(known->machine, devices));
}

void Context::measure_each(const std::vector<std::string>& devices, Claim claim,
                           const std::function<void(DeviceSession&)>& use) try {
  require_live("measuring");
  const std::shared_ptr<const Inventory> before = inventory();
  std::shared_ptr<const Inventory> current = before;
  // Probe again if the process's limits changed, so that figures are stored under the right share.
  if (!before->still_holds()) replace(current = discover_all(false));
  std::set<std::string_view> measured;
  for (const Device* wanted : devices_named(before->machine, devices)) {
    if (before->route_to(*wanted).entry.empty()) {
      if (claim == Claim::named)
        throw InputError(wanted->id() + " is a recorded profile, and no plugin can measure it");
      continue;
    }
    if (current != before &&
        std::ranges::count(current->machine.devices, wanted->key, &Device::key) == 0) {
      if (claim == Claim::named)
        throw InputError(wanted->id() + " is no longer there for this process");
      continue;
    }
    measured.insert(wanted->key);
    std::optional<DeviceSession> session;
    const auto start = [&] {
      const auto found = std::ranges::find(current->machine.devices, wanted->key, &Device::key);
      const bool still_there = found != current->machine.devices.end();
      session.emplace(settings, still_there ? *current : *before, still_there ? *found : *wanted,
                      claim);
    };
    try {
      start();
      use(*session);
    } catch (const ShareChanged&) {
      session.reset();
      refresh();
      current = inventory();
      start();
      session->ignore_share();
      use(*session);
    }
  }

  auto updated = std::make_shared<Inventory>(*current);
  for (Device& device : updated->machine.devices) {
    const std::string& entry = updated->route_to(device).entry;
    if (!entry.empty() && measured.contains(device.key)) cache().load(entry, device);
  }
  replace(std::move(updated));
} catch (const Cancelled&) {
  forget();  // The devices that were finished have new figures in the cache.
  throw;
}

Machine Context::bench(const BenchOptions& options) {
  if (const auto seconds = options.sustained_seconds;
      seconds && !(*seconds >= 1 && *seconds <= 86400))
    throw InputError("a load can be sustained for 1 to 86400 seconds");
  std::vector<Device> measured;
  const bool named = !options.devices.empty() && !options.reuse;
  const Claim claim = named ? Claim::named : Claim::usual;
  measure_each(
      options.devices, options.yield ? Claim::yielding : claim,
      [&](DeviceSession& session) { measured.push_back(measure_ceilings(session, options)); });
  Machine answer = inventory()->machine;
  answer.devices = std::move(measured);
  return answer;
}

}  // namespace sonde

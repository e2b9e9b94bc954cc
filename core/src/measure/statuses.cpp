#include "measure/statuses.hpp"

#include <cstdio>
#include <sonde/rounding.hpp>
#include <thread>

#include "measure/bus_health.hpp"
#include "model/chips.hpp"
#include "model/json_reading.hpp"
#include "platform/system.hpp"

namespace sonde {
namespace {

// Caps the free memory of a GPU that shares the system's: the host's free memory plus its own
// dedicated part.
void cap_at_host_free_memory(const Device& device, const Status& host, Status& status) {
  const auto hosts = host.properties.count(SONDE_KEY_MEMORY_FREE);
  if (!hosts || !status.error.empty()) return;
  const auto own = status.properties.count(SONDE_KEY_MEMORY_FREE);
  const std::uint64_t most =
      std::min(*hosts + dedicated_bytes(device), reachable_bytes(device).value_or(INT64_MAX));
  if (!own || most < *own)
    status.properties.set(SONDE_KEY_MEMORY_FREE,
                          {static_cast<std::int64_t>(most), Source::derived});
}

// Divides the devices' positions among workers. A few devices get a worker each, but many share
// one for each core, since starting workers would take all the time.
std::vector<std::vector<std::size_t>> turns_for(const Inventory& inventory,
                                                const std::vector<const Device*>& devices) {
  constexpr std::size_t few = 16;
  const std::size_t cores = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, few);
  const std::size_t share = devices.size() <= few ? 1 : divide_up(devices.size(), cores);
  std::vector<std::vector<std::size_t>> turns;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> open_turns;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const Route& route = inventory.route_to(*devices[i]);
    if (route.entry.empty()) continue;
    const auto [turn, is_new] =
        open_turns.try_emplace({devices[i]->backend, route.part.name}, turns.size());
    if (is_new || turns[turn->second].size() == share) {
      turn->second = turns.size();
      turns.emplace_back();
    }
    turns[turn->second].push_back(i);
  }
  return turns;
}

}  // namespace

Status ask_status(Channel& channel, const Settings& settings, const Device& device,
                  const Route& route) {
  Reply reply = channel.ask({{"do", "status"}, {"key", route.key}}, settings.timeout());
  if (!reply.ok()) {
    // The cached listing is out of date, so remove it and the next process will probe again.
    const Cause cause = reply.reason.cause;
    if (cause == Cause::access || cause == Cause::driver || cause == Cause::lost)
      std::remove(route.listing.c_str());
    reply.problems.push_back(reply.reason);
    return {device.id(), {}, reply.reason, std::move(reply.problems)};
  }
  const Properties live = properties_at(reply.body.at("properties"));
  // Ignore a reading of more free memory than the device has in total.
  const auto total = device.properties.count(SONDE_KEY_MEMORY_TOTAL);
  const bool impossible = total && live.count(SONDE_KEY_MEMORY_FREE) > total;
  Status status{.id = device.id(), .problems = std::move(reply.problems)};
  for (const auto& [key, property] : live) {
    if (!impossible || key != SONDE_KEY_MEMORY_FREE) status.properties.set(key, property);
  }
  return status;
}

std::vector<Status> read_statuses(const Settings& settings, const Inventory& inventory,
                                  const std::vector<const Device*>& devices) {
  std::vector<Status> all(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i) all[i].id = devices[i]->id();
  const std::vector<std::vector<std::size_t>> turns = turns_for(inventory, devices);
  platform::run_in_parallel(turns.size(), [&](std::size_t task) {
    std::optional<Channel> channel;
    for (const std::size_t i : turns[task]) {
      const Route& route = inventory.route_to(*devices[i]);
      if (!channel) channel.emplace(settings, route.source, route.part.environment);
      all[i] = ask_status(*channel, settings, *devices[i], route);
      if (!all[i].error.empty()) channel.reset();
      add_bus_health(inventory.machine, *devices[i], all[i]);
    }
  });

  const Device* host = host_of(inventory.with_host().machine);
  std::optional<Status> hosts;
  if (const auto asked = std::ranges::find(devices, host); asked != devices.end())
    hosts = all[static_cast<std::size_t>(asked - devices.begin())];
  for (std::size_t i = 0; host != nullptr && i < devices.size(); ++i) {
    if (devices[i]->runs_on_cpu() || !shares_host_memory(*devices[i])) continue;
    if (!hosts) hosts = read_statuses(settings, inventory.with_host(), {host}).front();
    cap_at_host_free_memory(*devices[i], *hosts, all[i]);
  }
  return all;
}

}  // namespace sonde

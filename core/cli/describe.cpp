// The commands that describe the machine and the cache.
#include <algorithm>
#include <sonde/units.hpp>

#include "commands.hpp"
#include "report/machine_text.hpp"

namespace sonde::cli {

int list(const Call& call) {
  const auto machine = call.registry.machine();
  if (call.arguments.json) {
    call.json = to_json(*machine);
    if (!call.arguments.physical) return 0;
    call.json.as_object()["physical"] =
        array_of(machine->physical_devices(), [](const auto& routes) {
          return json::object{
              {"id", routes.front()->physical},
              {"name", routes.front()->name()},
              {"routes", array_of(routes, [](const Device* route) { return route->id(); })}};
        });
    return 0;
  }
  (call.arguments.physical ? write_physical_devices : write_devices)(call.page, *machine);
  write_backends(call.page, *machine);
  return 0;
}

int show(const Call& call) {
  const auto machine = call.registry.machine();
  Machine shown = *machine;
  if (!call.arguments.devices.empty()) shown.devices.clear();
  for (const std::string& name : call.arguments.devices)
    shown.devices.push_back(machine->device(name));
  if (call.arguments.json) {
    call.json = to_json(shown);
    return 0;
  }
  for (const Device& device : shown.devices) {
    write_title(call.page, device);
    call.page.table({}, {{"key", device.key}, {"physical", device.physical}}, {}, 2);
    call.page.gap();
    write_properties(call.page, device.properties);
    call.page.gap();
    write_ceilings(call.page, device);
    if (device.measurements.empty())
      call.page.line("  Not measured yet: sonde bench " + device.id());
  }
  if (call.arguments.devices.empty()) write_backends(call.page, shown);
  return 0;
}

int status(const Call& call) {
  const std::vector<Status> all = call.registry.status(call.arguments.devices);
  call.json = json::object{{"devices", array_of(all)}};
  if (all.empty()) call.page.line("No device was found.");
  for (const Status& one : all) {
    write_title(call.page, call.registry.machine()->device(one.id));
    write_properties(call.page, one.properties);
    if (one.properties == Properties())
      call.page.line("  " + (one.error.empty() ? "its API reports no live state" : one.error));
  }
  const auto failed = [](const Status& one) { return !one.error.empty(); };
  return !all.empty() && std::ranges::all_of(all, failed) ? 1 : 0;
}

int plugin_list(const Call& call) {
  const auto machine = call.registry.machine();
  if (call.arguments.json) call.json = json::object{{"plugins", to_json(*machine).at("plugins")}};
  write_plugins(call.page, *machine);
  return 0;
}

int cache_info(const Call& call) {
  const auto [folder, entries, bytes] = call.registry.cache_info();
  call.json = json::object{{"folder", folder}, {"entries", entries}, {"bytes", bytes}};
  call.page.table(
      {},
      {{"folder", folder}, {"entries", std::to_string(entries)}, {"size", format_bytes(bytes)}});
  return 0;
}

int cache_clear(const Call& call) {
  const auto [folder, entries, bytes] = call.registry.cache_info();
  call.registry.clear_cache();
  if (call.arguments.recorded) call.registry.clear_recorded();
  call.json =
      json::object{{"folder", folder}, {"removed_entries", entries}, {"removed_bytes", bytes}};
  call.page.line("Removed " + format_bytes(bytes) + " from " + folder +
                 (call.arguments.recorded ? ", and all recorded data" : ""));
  return 0;
}

}  // namespace sonde::cli

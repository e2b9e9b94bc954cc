#include "report/machine_text.hpp"

#include <algorithm>
#include <charconv>

#include "model/json.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace sonde {
namespace {

std::string kind_text(const Device& device) {
  return device.is_software() ? "software" : std::string(name_of(device.kind()));
}

std::string memory_text(const Device& device) {
  const auto bytes = device.properties.count(SONDE_KEY_MEMORY_TOTAL);
  return bytes ? format_bytes(*bytes) : "";
}

std::string ceiling_text(const Device& device, std::string_view name) {
  const auto found = device.measurements.find(name);
  return found != device.measurements.end()
             ? format_quantity(found->second.value, found->second.unit)
             : "";
}

std::string notes_on(const Measurement& measurement) {
  std::vector<std::string_view> notes;
  if (measurement.disturbed) notes.emplace_back("disturbed by other work");
  if (measurement.cached) notes.emplace_back("partly from cache: too little memory");
  if (measurement.self_verified) notes.emplace_back("self-verified");
  return join(notes, ", ");
}

// A point on a curve is NAME@BYTES.
std::pair<std::string_view, std::uint64_t> split_point(std::string_view name) {
  const std::size_t at = name.find('@');
  std::uint64_t bytes = 0;
  if (at != std::string_view::npos) std::from_chars(name.begin() + at + 1, name.end(), bytes);
  return {bytes != 0 ? name.substr(0, at) : name, bytes};
}

// Arithmetic first, then from the nearest memory to the farthest, then the curves.
auto ceiling_order(std::string_view name) {
  constexpr auto families = std::to_array<std::string_view>(
      {"compute.", "matrix.", "shared.", "cache.", "memory.", "transfer.", "launch."});
  const auto [curve, bytes] = split_point(name);
  const auto* family = std::ranges::find_if(
      families, [&](std::string_view prefix) { return name.starts_with(prefix); });
  return std::tuple(bytes != 0, family - families.begin(), curve, bytes);
}

}  // namespace

void write_origin(Page& page, const Machine& machine) {
  page.heading("Snapshot of " + machine.host + ", recorded at " + format_time(machine.taken_at));
  page.gap();
}

std::string labelled(const Machine& machine, std::string answer, Format format) {
  if (!machine.recorded) return answer;
  if (format == Format::json) {
    const std::string field = "{\"snapshot\":" + json_text(origin_json(machine));
    if (answer.starts_with(field) || !answer.starts_with('{')) return answer;
    return field + (answer == "{}" ? "" : ",") + answer.substr(1);
  }
  Page page(false);
  write_origin(page, machine);
  const std::string origin = std::move(page).text();
  return answer.starts_with(origin) ? answer : origin + answer;
}

void write_devices(Page& page, const Machine& machine) {
  std::vector<Page::Row> rows;
  rows.reserve(machine.devices.size());
  for (const Device& device : machine.devices) {
    rows.push_back(
        {device.id(), std::string(device.name()), kind_text(device), memory_text(device),
         ceiling_text(device, SONDE_CEILING_COMPUTE "f32"),
         ceiling_text(device, SONDE_CEILING_MEMORY_READ),
         device.unusable().empty() ? "" : "unusable: " + std::string(device.unusable())});
  }
  if (rows.empty()) page.line("No device was found.");
  page.table({"DEVICE", "NAME", "KIND", "MEMORY", "F32", "READ"}, std::move(rows), "lllrrr");
}

void write_physical_devices(Page& page, const Machine& machine) {
  std::vector<Page::Row> rows;
  for (const auto& routes : machine.physical_devices()) {
    std::vector<std::string> ids;
    ids.reserve(routes.size());
    for (const Device* route : routes) ids.push_back(route->id());
    const Device& first = *routes.front();
    rows.push_back({first.physical, std::string(first.name()), kind_text(first), memory_text(first),
                    join(ids, ", ")});
  }
  if (rows.empty()) page.line("No device was found.");
  page.table({"PHYSICAL", "NAME", "KIND", "MEMORY", "ROUTES"}, std::move(rows), "lllr");
}

void write_backends(Page& page, const Machine& machine) {
  std::vector<Page::Row> rows;
  for (const Backend& backend : machine.backends) {
    for (const std::string& problem : backend.problems)
      rows.push_back({backend.name, std::string(name_of(backend.state)), problem});
  }
  if (!rows.empty()) page.gap();
  page.table({"BACKEND", "STATE", "REASON"}, std::move(rows));
}

void write_plugins(Page& page, const Machine& machine) {
  std::vector<Page::Row> rows;
  rows.reserve(machine.plugins.size());
  for (const PluginFile& plugin : machine.plugins) {
    rows.push_back({plugin.name, plugin.version, plugin.path,
                    plugin.refusal.empty() ? "" : "refused: " + plugin.refusal});
  }
  if (rows.empty()) page.line("No plugin was found.");
  page.table({"PLUGIN", "VERSION", "FILE"}, std::move(rows));
}

void write_title(Page& page, const Device& device) {
  page.heading(device.id() + "  " + std::string(device.name()) +
               (device.is_software() ? "  (software)" : ""));
}

void write_properties(Page& page, const Properties& properties) {
  std::vector<Page::Row> rows;
  std::vector<std::string> extensions;
  for (const auto& [key, property] : properties) {
    const std::string value = format_property(key, property);
    if (key.starts_with(SONDE_KEY_EXTENSION)) {
      extensions.push_back(key.substr(key.find('.') + 1) +
                           (value == "yes" ? "" : " (" + value + ")"));
    } else {
      rows.push_back({key, value + (property.source == Source::reported
                                        ? ""
                                        : "  (" + std::string(name_of(property.source)) + ")")});
    }
  }
  std::ranges::sort(rows, {}, [](const Page::Row& row) {
    const std::string_view key = row[0];
    return std::pair(!key.starts_with("device.") && !key.starts_with("driver."), key);
  });
  for (std::size_t i = 0; i < extensions.size(); ++i) {
    if (i == 0 || rows.back()[1].size() + extensions[i].size() > 68)
      rows.push_back({i == 0 ? "extensions" : "", ""});
    rows.back()[1] += extensions[i] + " ";
  }
  page.table({}, std::move(rows), {}, 2);
}

void write_ceilings(Page& page, const Device& device) {
  std::vector<std::string_view> names;
  names.reserve(device.measurements.size());
  for (const auto& [name, measurement] : device.measurements) names.push_back(name);
  std::ranges::sort(names, {}, ceiling_order);
  std::vector<Page::Row> rows;
  for (const std::string_view name : names) {
    const Measurement& measured = device.measurements.find(name)->second;
    const auto [curve, bytes] = split_point(name);
    const std::optional<double> theory = device.theory(name);
    rows.push_back({std::string(curve) + (bytes != 0 ? " at " + format_bytes(bytes) : ""),
                    ceiling_text(device, name), format_percent(measured.spread),
                    theory ? format_percent(measured.value / *theory) : "", measured.implementation,
                    notes_on(measured)});
  }
  page.table({"CEILING", "MEASURED", "SPREAD", "OF THEORY", "IMPLEMENTATION"}, std::move(rows),
             "lrrr", 2);
  for (const auto& [name, reason] : device.failures)
    page.line("  " + (name == "device" ? "not measured" : name) + ": " + reason);
}

}  // namespace sonde

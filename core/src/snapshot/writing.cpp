#include "snapshot/writing.hpp"

namespace sonde {
namespace {

bool is_part_of_name(const std::string& text, std::size_t at) {
  constexpr std::string_view separators = "/ \t\r\n:;,=\"'`()[]<>";
  return at < text.size() && separators.find(text[at]) == std::string_view::npos;
}

}  // namespace

json::value to_json(const Snapshot& snapshot) {
  json::value content = to_json(snapshot.machine);
  json::array& devices = content.at("devices").as_array();
  for (std::size_t i = 0; i < devices.size(); ++i) {
    json::object& device = devices[i].as_object();
    device["operations"] = to_json(snapshot.operations.at(i));
    device["records"] = array_of(snapshot.records.at(i));
  }
  return content;
}

std::string export_json(const Snapshot& snapshot) { return json_text(to_json(snapshot)); }

std::string without_homes(std::string text, const std::vector<std::string>& homes) {
  for (std::string home : homes) {
    home.erase(home.find_last_not_of('/') + 1);
    if (!home.starts_with('/')) continue;
    for (auto at = text.find(home); at != std::string::npos; at = text.find(home, at + 1)) {
      if (!is_part_of_name(text, at + home.size())) text.replace(at, home.size(), "~");
    }
  }
  for (const std::string_view parent : {"/home/", "/Users/", "/users/", "/run/user/"}) {
    for (auto at = text.find(parent); at != std::string::npos; at = text.find(parent, at + 1)) {
      const std::size_t start = at + parent.size();
      std::size_t end = start;
      while (is_part_of_name(text, end)) ++end;
      if (end > start) text.replace(start, end - start, "<user>");
    }
  }
  return text;
}

void hide_homes(Snapshot& snapshot, const std::vector<std::string>& homes) {
  const auto hide = [&](std::string& text) { text = without_homes(std::move(text), homes); };
  Machine& machine = snapshot.machine;
  for (PluginFile& plugin : machine.plugins) {
    plugin.path.erase(0, plugin.path.rfind('/') + 1);
    hide(plugin.refusal);
  }
  for (Backend& backend : machine.backends) {
    for (std::string& problem : backend.problems) hide(problem);
  }
  for (Device& device : machine.devices) {
    hide(device.key);
    hide(device.physical);
    for (auto [key, property] : std::exchange(device.properties, {})) {
      if (auto* text = std::get_if<std::string>(&property.value)) hide(*text);
      hide(key);
      device.properties.set(key, std::move(property));
    }
  }
  for (Operations& operations : snapshot.operations) {
    for (Refusal& refusal : operations.refusals) hide(refusal.reason);
  }
}

}  // namespace sonde

#include "report/html/outline.hpp"

#include <algorithm>
#include <set>

#include "report/html/markup.hpp"
#include "report/html/page.hpp"

namespace sonde::html {

std::vector<Chip> outline_of(const Machine& machine) {
  std::vector<Chip> chips;
  const auto physical = machine.physical_devices();
  for (const bool on_cpu : {false, true}) {
    for (const auto& routes : physical) {
      const Device& native = *routes.front();
      if (native.runs_on_cpu() != on_cpu) continue;
      Chip& chip = chips.emplace_back();
      chip.routes = routes;
      chip.name = shortened(native.name().empty() ? native.id() : native.name());
      const auto measured = std::ranges::find_if(
          chip.routes, [](const Device* route) { return !route->measurements.empty(); });
      if (measured != chip.routes.end()) std::rotate(chip.routes.begin(), measured, measured + 1);
    }
  }

  // A measured chip stands for its model, and one of each model is shown before any second.
  std::set<std::string> models;
  for (const bool measured : {true, false}) {
    for (Chip& chip : chips) {
      if (chip.lead().measurements.empty() != measured)
        chip.repeats = !models.insert(chip.name).second;
    }
  }
  std::size_t shown = 0;
  for (const auto& [repeats, measured] :
       {std::pair(false, true), {false, false}, {true, true}, {true, false}}) {
    for (std::size_t i = 0; i < chips.size() && shown < most_detailed_chips; ++i) {
      if (chips[i].repeats != repeats || chips[i].lead().measurements.empty() == measured) continue;
      chips[i].anchor = "device-" + std::to_string(i);
      ++shown;
    }
  }
  return chips;
}

std::vector<const Device*> detailed_routes(const Machine& machine) {
  std::vector<const Device*> routes;
  for (const Chip& chip : outline_of(machine))
    routes.insert(routes.end(), chip.detailed().begin(), chip.detailed().end());
  return routes;
}

}  // namespace sonde::html

#include "report/fleet_report.hpp"

#include "model/figures.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace sonde::fleet {
namespace {

std::string some_hosts(const Nodes& nodes) {
  constexpr std::size_t most = 4;
  std::vector<std::string_view> hosts;
  for (std::size_t i = 0; i < std::min(most, nodes.size()); ++i) hosts.push_back(nodes[i]->host);
  return join(hosts, ", ") +
         (nodes.size() > most ? " and " + std::to_string(nodes.size() - most) + " more" : "");
}

std::vector<const Group::Versions::value_type*> commonest_first(const Group::Versions& versions) {
  std::vector<const Group::Versions::value_type*> sorted;
  for (const auto& version : versions) sorted.push_back(&version);
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto* one) { return one->second.size(); });
  return sorted;
}

void write_group(Page& page, const Group& group) {
  std::vector<std::string> hardware;
  hardware.reserve(group.hardware.size());
  for (const auto& [name, count] : group.hardware)
    hardware.push_back(count > 1 ? std::to_string(count) + " × " + name : name);
  page.heading(counted(group.nodes.size(), "machine") + ": " +
               (hardware.empty() ? "no devices" : join(hardware, ", ")));
  page.line("  " + some_hosts(group.nodes));
  std::vector<Page::Row> rows;
  for (const auto& [driver, versions] : group.drivers) {
    const auto sorted = commonest_first(versions);
    for (const auto* version : sorted) {
      const bool is_usual = version == sorted.front();
      rows.push_back({is_usual ? driver.first : "", version->first,
                      std::to_string(version->second.size()),
                      is_usual ? "" : "drift: " + some_hosts(version->second)});
    }
  }
  page.table({"BACKEND", "DRIVER", "MACHINES"}, std::move(rows), "llr", 2);
}

double speed_of(const Outlier& outlier) {
  return speed_ratio(outlier.value, outlier.usual, outlier.ceiling.unit);
}

// A file's name need not be UTF-8, as JSON's text must.
std::string file_name(const std::string& path) { return clean_text(path.c_str()); }

json::array hosts_json(const Nodes& nodes) {
  return array_of(nodes, [](const Node* node) { return node->host; });
}

json::object group_json(const Group& group) {
  json::array drivers;
  for (const auto& [driver, versions] : group.drivers) {
    const auto version_json = [](const auto* one) {
      return json::object{{"version", one->first},
                          {"machines", one->second.size()},
                          {"hosts", hosts_json(one->second)}};
    };
    drivers.emplace_back(
        json::object{{"backend", driver.first},
                     {"name", driver.second},
                     {"drift", versions.size() > 1},
                     {"versions", array_of(commonest_first(versions), version_json)}});
  }
  const auto chips_json = [](const auto& one) {
    return json::object{{"name", one.first}, {"count", one.second}};
  };
  return {{"hardware", array_of(group.hardware, chips_json)},
          {"machines", group.nodes.size()},
          {"hosts", hosts_json(group.nodes)},
          {"drivers", std::move(drivers)}};
}

json::object outlier_json(const Outlier& one) {
  return {{"file", file_name(one.node->file)}, {"host", one.node->host}, {"id", one.member->id()},
          {"measurement", one.ceiling.name},   {"value", one.value},     {"median", one.usual},
          {"unit", name_of(one.ceiling.unit)}, {"speed", speed_of(one)}, {"peers", one.peers},
          {"also", array_of(one.others)}};
}

}  // namespace

void write_survey(Page& page, const Survey& survey) {
  const Gathered& gathered = survey.gathered;
  std::string summary =
      counted(gathered.nodes.size(), "machine") + " in " + counted(survey.groups.size(), "group");
  if (gathered.superseded > 0)
    summary += ", without " + counted(gathered.superseded, "earlier or repeated snapshot");
  if (!gathered.skipped.empty())
    summary += "; " + counted(gathered.skipped.size(), "file") + " skipped";
  page.line(summary);
  for (const Group& group : survey.groups) write_group(page, group);

  const auto has_figure = [](const Node& node) {
    return std::ranges::any_of(node.members, [](const Member& member) {
      return std::ranges::any_of(member.figures, [](float figure) { return figure > 0; });
    });
  };
  Nodes unmeasured;
  for (const Node& node : gathered.nodes) {
    if (!has_figure(node)) unmeasured.push_back(&node);
  }
  page.heading(survey.outliers.empty() ? "No outliers"
                                       : counted(survey.outliers.size(), "outlier"));
  std::vector<Page::Row> rows;
  rows.reserve(survey.outliers.size());
  for (const Outlier& one : survey.outliers) {
    rows.push_back(
        {one.node->host, one.member->id(),
         one.ceiling.name +
             (one.others.empty() ? "" : " and " + std::to_string(one.others.size()) + " more"),
         format_quantity(one.value, one.ceiling.unit), format_quantity(one.usual, one.ceiling.unit),
         format_percent(1 - speed_of(one)), one.node->file});
  }
  page.table({"HOST", "DEVICE", "CEILING", "MEASURED", "PEERS", "SLOWER", "FILE"}, std::move(rows),
             "lllrrr", 2);
  if (!unmeasured.empty())
    page.line("  No clean figures to judge on " + some_hosts(unmeasured) +
              ": run sonde bench there");
}

json::value survey_json(const Survey& survey) {
  const auto skipped_json = [](const Gathered::Skipped& one) {
    return json::object{{"file", file_name(one.file)}, {"reason", clean_text(one.reason.c_str())}};
  };
  return json::object{{"groups", array_of(survey.groups, group_json)},
                      {"outliers", array_of(survey.outliers, outlier_json)},
                      {"skipped", array_of(survey.gathered.skipped, skipped_json)},
                      {"superseded", survey.gathered.superseded}};
}

}  // namespace sonde::fleet

#include "report/support_report.hpp"

#include <sonde/parse.hpp>

#include "model/units.hpp"

namespace sonde {
namespace {

std::string cell_text(const Support& support) {
  if (!support.seconds) return std::string(name_of(support.level));
  if (!support.verified) return "~" + format_seconds(*support.seconds) + " estimated";
  const auto tier = support.tier();
  return format_seconds(*support.seconds) + " " +
         std::string(tier ? name_of(*tier) : name_of(support.level));
}

json::object cell_json(const Support& support) {
  json::object cell{{"support", name_of(support.level)},
                    {"reason", support.reason},
                    {"source", name_of(support.source)},
                    {"verified", support.verified}};
  if (support.seconds)
    cell.insert({{"seconds", *support.seconds}, {"low", support.low}, {"high", support.high}});
  if (!support.implementation.empty()) cell["implementation"] = support.implementation;
  if (const auto tier = support.tier())
    cell.insert({{"tier", name_of(*tier)}, {"roofline_share", *support.roofline_share}});
  return cell;
}

// Of a cell with no time. That a plugin offers the case explains nothing.
std::string why_untimed(const Support& support) {
  return support.level == Level::unsupported || support.level == Level::estimated
             ? support.reason
             : "no timing of this case was recorded";
}

std::string category_of(const Case& what) {
  return std::string(find_operation(what.operation)->category);
}

std::string rate_text(const Case& what, double seconds) {
  const Layout layout = layout_of(what);
  const Unit unit = find_operation(what.operation)->unit;
  if (unit == Unit::seconds) return format_seconds(seconds / layout.operations) + " each";
  return format_quantity((unit == Unit::bytes ? layout.bytes : layout.operations) / seconds, unit);
}

}  // namespace

void write_support(Page& page, const std::vector<SupportRow>& rows) {
  if (rows.empty()) return;
  Page::Row header = {"CATEGORY", "OPERATION", "TYPE", "SHAPE"};
  for (const auto& [id, support] : rows.front().devices) header.push_back(id);
  std::vector<Page::Row> table;
  std::map<std::pair<std::string, std::string>, std::string> reasons;
  std::string category;
  bool any_timed = false;
  for (const SupportRow& row : rows) {
    const bool first = std::exchange(category, category_of(row.what)) != category_of(row.what);
    table.push_back({first ? category : "", row.what.operation, std::string(name_of(row.what.type)),
                     to_string(row.what.shape)});
    for (const auto& [id, support] : row.devices) {
      table.back().push_back(cell_text(support));
      any_timed = any_timed || support.verified;
      if (support.level != Level::unsupported) continue;
      std::string& operations = reasons[{id, support.reason}];
      operations.append(operations.empty() ? "" : ", ").append(row.what.operation);
    }
  }
  page.table(header, std::move(table));
  page.gap();
  for (const auto& [cause, operations] : reasons)
    page.line(cause.first + ": " + operations + ": " + cause.second);
  page.line(any_timed ? "A time is a verified run, with its tier on the device's own roofline; ~ "
                        "marks an estimate."
                      : "No run has verified these yet: sonde ops --measure does.");
}

json::value support_json(const std::vector<SupportRow>& rows) {
  return json::object{{"operations", array_of(rows, [](const SupportRow& row) {
                         json::object entry = to_json(row.what).as_object();
                         entry.erase("op");
                         entry.insert(
                             {{"name", row.what.operation}, {"category", category_of(row.what)}});
                         json::object& devices = entry["devices"].emplace_object();
                         for (const auto& [id, support] : row.devices)
                           devices[id] = cell_json(support);
                         return entry;
                       })}};
}

void write_race(Page& page, const SupportRow& row) {
  page.heading(to_string(row.what));
  std::vector<Page::Row> table;
  for (const auto& [id, support] : row.devices) {
    if (!support.seconds) {
      table.push_back({id, "", "", "", "", why_untimed(support)});
    } else if (support.verified) {
      table.push_back({id, format_seconds(*support.seconds), rate_text(row.what, *support.seconds),
                       support.roofline_share ? format_percent(*support.roofline_share) : "",
                       support.implementation, "verified"});
    } else {
      table.push_back(
          {id, "~" + format_seconds(*support.seconds), "", "", "",
           "estimated: " + format_seconds(support.low) + " to " + format_seconds(support.high)});
    }
  }
  page.table({"DEVICE", "TIME", "RATE", "OF ROOFLINE", "IMPLEMENTATION"}, std::move(table), "lrrr",
             2);
  if (!row.fastest().empty()) page.line("Fastest: " + row.fastest());
}

json::value race_json(const SupportRow& row) {
  json::object answer = to_json(row.what).as_object();
  answer["fastest"] = row.fastest().empty() ? json::value() : to_json(row.fastest());
  answer["results"] = array_of(row.devices, [](const auto& cell) {
    json::object result = cell.second.seconds ? cell_json(cell.second)
                                              : json::object{{"error", why_untimed(cell.second)}};
    result["id"] = cell.first;
    return result;
  });
  return answer;
}

}  // namespace sonde

// sonde predict --job
#include <sonde/units.hpp>

#include "model/units.hpp"
#include "report/formatted.hpp"
#include "report/times.hpp"

namespace sonde {
namespace {

json::value job_json(const JobPredictions& all) {
  const auto entry_json = [&](const JobPredictions::Entry& entry) {
    json::object object = entry.time ? time_json(*entry.time) : json::object();
    object.insert({{"id", entry.id},
                   {"fits", known_json(entry.fits)},
                   {"memory_bytes", all.memory_bytes > 0 ? json::value(all.memory_bytes) : nullptr},
                   {"available_bytes", known_json(entry.available_bytes)},
                   {"steps", array_of(entry.steps, step_json)}});
    if (!entry.reason.empty())
      object.insert({{"reason", entry.reason.text()}, {"cause", name_of(entry.reason.cause)}});
    return object;
  };
  return json::object{{"predictions", array_of(all.entries, entry_json)},
                      {"warnings", array_of(all.warnings)}};
}

void write_job(Page& page, const JobPredictions& all) {
  std::vector<Page::Row> rows;
  for (const JobPredictions::Entry& entry : all.entries) {
    Page::Row& row = rows.emplace_back(entry.time ? time_cells(entry.id, *entry.time)
                                                  : Page::Row{entry.id, "", "", ""});
    row.insert(row.begin() + 1,
               {fit_text(entry.fits),
                (all.memory_bytes > 0 ? format_bytes(all.memory_bytes) : "unknown") +
                    (entry.available_bytes ? " of " + format_bytes(*entry.available_bytes) : "")});
    row.push_back(entry.reason);
  }
  page.table({"DEVICE", "FITS", "MEMORY", "TIME", "RANGE", "BASIS", "NOTE"}, std::move(rows),
             "lllr");
  if (all.entries.empty() || !all.entries.front().time) return;
  const JobPredictions::Entry& best = all.entries.front();
  page.heading("Where the time goes on " + best.id);
  write_steps(page, best.steps, best.time->seconds);
  page.heading("Assumed");
  page.line("  The steps run one after another, and all their data is in memory at once.");
  page.line(
      "  Each repeat adds its own weights, unless it has reuse or the job states its memory.");
}

}  // namespace

std::string report(const JobPredictions& predictions, Format format) {
  return formatted(
      format, [&] { return job_json(predictions); },
      [&](Page& page) { write_job(page, predictions); });
}

}  // namespace sonde

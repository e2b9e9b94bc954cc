// The commands that hold snapshots against each other, or against this machine.
#include "commands.hpp"
#include "discovery/settings.hpp"
#include "model/text.hpp"
#include "registry/health.hpp"
#include "report/difference_report.hpp"
#include "report/fleet_report.hpp"
#include "report/health_report.hpp"
#include "snapshot/reading.hpp"

namespace sonde::cli {
namespace {

Snapshot read_backends(const std::string& path, const std::vector<std::string>& backends) {
  Snapshot snapshot = read_snapshot(path);
  keep_backends(snapshot, backends);
  return snapshot;
}

}  // namespace

int diff(const Call& call) {
  const Arguments& arguments = call.arguments;
  const Snapshot before = read_backends(arguments.files.at(0), arguments.backends);
  const Snapshot after = read_backends(arguments.files.at(1), arguments.backends);
  if (!arguments.backends.empty() && before.machine.backends.empty() &&
      after.machine.backends.empty())
    throw InputError("neither snapshot has any of those backends");
  const Difference difference = difference_between(before, after);
  call.json = difference_json(difference);
  write_difference(call.page, difference);
  return 0;
}

int check(const Call& call) {
  const Arguments& arguments = call.arguments;
  if (!(arguments.tolerance >= 0 && arguments.tolerance < 1))
    throw InputError("--tolerance is a share from 0 to below 1, such as 0.1");
  Expectations expected{
      .devices = arguments.devices, .gpus = arguments.gpus, .tolerance = arguments.tolerance};
  for (const std::string& typed : arguments.minimums)
    expected.minimums.push_back(parse_minimum(typed));
  // A backend that this run leaves out is not missing.
  if (arguments.baseline)
    expected.baseline = read_backends(*arguments.baseline, Settings(call.options).backends).machine;
  const Health health = check_health(call.options, expected, arguments.budget);
  call.json = health_json(health);
  if (!arguments.json) write_health(call.page, call.remarks, health);
  return health.failures.empty() ? 0 : 1;
}

int survey_fleet(const Call& call) {
  const fleet::Gathered gathered =
      fleet::gather(call.arguments.files, backend_names(call.arguments.backends));
  for (const auto& [file, reason] : gathered.skipped)
    call.remarks.line(("sonde: skipped " + file).append(": ").append(reason));
  if (gathered.nodes.empty()) call.remarks.line("sonde: no snapshot could be read");
  fleet::Survey survey{gathered, fleet::group_by_hardware(gathered.nodes), {}};
  survey.outliers = fleet::find_outliers(survey.groups);
  if (call.arguments.json) {
    call.json = fleet::survey_json(survey);
  } else if (!gathered.nodes.empty()) {
    fleet::write_survey(call.page, survey);
  }
  return gathered.nodes.empty() ? 2 : 0;
}

}  // namespace sonde::cli

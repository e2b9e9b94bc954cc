// `sonde export`: the machine in each format. Each starts from a snapshot, which names no home.
#include <algorithm>

#include "analysis/diagnosis.hpp"
#include "analysis/support.hpp"
#include "commands.hpp"
#include "platform/files.hpp"
#include "report/formats/formats.hpp"
#include "report/html/page.hpp"
#include "snapshot/writing.hpp"

namespace sonde::cli {
namespace {

struct ExportFormat {
  std::string_view name;
  std::string (*write)(Registry& registry);
};

template <auto Write>
std::string of_machine(Registry& registry) {
  return Write(registry.snapshot().machine);
}

std::string page_of(Registry& registry) {
  // First, since it probes again.
  Diagnosis diagnosis = registry.is_recorded() ? Diagnosis() : registry.diagnose();
  const Snapshot snapshot = registry.snapshot();
  const Machine& machine = snapshot.machine;
  if (machine.recorded)
    diagnosis = diagnosis_of({machine, std::vector<Status>(machine.devices.size()), {}, {}, {}});

  html::Subject subject{machine, std::move(diagnosis.findings)};
  for (const Device* device : html::detailed_routes(machine)) {
    const std::size_t position = device - machine.devices.data();
    subject.details[device] = {html::results_of(*device, snapshot.operations.at(position)),
                               registry.advise(registry.machine()->devices.at(position).key)};
  }
  return html::page(subject);
}

std::string table_of(Registry& registry) {
  const Snapshot snapshot = registry.snapshot();
  const std::vector<Device>& devices = snapshot.machine.devices;
  std::vector<SupportRow> rows;
  for (const Case& what : default_cases()) {
    SupportRow& row = rows.emplace_back(SupportRow{what, {}});
    for (std::size_t i = 0; i < devices.size(); ++i)
      row.devices.emplace_back(devices[i].id(),
                               support_of(devices[i], snapshot.operations[i], what));
  }
  return formats::csv(snapshot.machine, rows);
}

constexpr ExportFormat export_table[] = {
    {"json", [](Registry& registry) { return export_json(registry.snapshot()) + "\n"; }},
    {"html", page_of},
    {"csv", table_of},
    {"prometheus", of_machine<formats::prometheus>},
    {"nfd", of_machine<formats::nfd>},
    {"slurm", of_machine<formats::slurm>},
};

}  // namespace

std::vector<std::string> export_formats() {
  std::vector<std::string> names;
  for (const ExportFormat& format : export_table) names.emplace_back(format.name);
  return names;
}

int export_machine(const Call& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.json && arguments.export_format != "json")
    throw InputError("--json and --format " + arguments.export_format + " exclude each other");
  const ExportFormat& format =
      *std::ranges::find(export_table, arguments.export_format, &ExportFormat::name);
  if (!arguments.output.empty()) {
    platform::write_output(arguments.output, format.write(call.registry));
    call.json = json::object{{"file", arguments.output}};
  } else if (arguments.json) {
    call.json = to_json(call.registry.snapshot());
  } else {
    call.page.document(format.write(call.registry));
  }
  return 0;
}

}  // namespace sonde::cli

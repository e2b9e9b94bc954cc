// Gathers what the page shows. Nothing is measured.
#include "analysis/diagnosis.hpp"
#include "commands.hpp"
#include "report/html/page.hpp"

namespace sonde::cli {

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

}  // namespace sonde::cli

// Gathers what the page shows. Nothing is measured.
#include "commands.hpp"
#include "report/html/page.hpp"

namespace sonde::cli {

std::string page_of(Registry& registry) {
  // First, since it probes again.
  std::vector<Finding> findings = registry.diagnose().findings;
  const auto machine = registry.machine();
  html::Subject subject{*machine, false, std::move(findings)};
  const std::vector<Case> cases = default_cases();
  for (const Device* device : html::detailed_routes(*machine)) {
    html::RouteDetail& detail = subject.details[device];
    detail.advice = registry.advise(device->key);
    for (const SupportRow& row : registry.support(cases, {device->key}))
      detail.operations.push_back({row.what, row.devices.front().second});
  }
  return html::page(subject);
}

}  // namespace sonde::cli

#include "deciding.hpp"
#include "report/advice_report.hpp"
#include "report/machine_text.hpp"

namespace sonde::cli {

int advise(const Call& call) {
  const Arguments& arguments = call.arguments;
  const std::string key =
      arguments.devices.empty() ? best_device(call.registry) : arguments.devices.front();
  if (!arguments.no_measure && !call.registry.is_recorded()) {
    call.registry.bench({.devices = {key},
                         .only = {"*", "compute.f32.single_thread"},
                         .budget_seconds = budget_of(arguments),
                         .reuse = true});
  }
  const auto machine = call.registry.machine();
  const Device& device = machine->device(key);
  const std::vector<Advice> advice = call.registry.advise(key);
  const TuningHints hints = call.registry.hints(key);
  remark_on_unread_records(call);
  call.json = advice_json(advice, hints);
  call.json.as_object()["id"] = device.id();
  write_title(call.page, device);
  if (advice.empty())
    call.page.line(device.measurements.empty()
                       ? "  No advice without figures: sonde bench " + device.id()
                       : "  Its figures call for no advice.");
  write_advice(call.page, advice, hints);
  return 0;
}

}  // namespace sonde::cli

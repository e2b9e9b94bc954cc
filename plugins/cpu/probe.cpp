#include "probe.hpp"

#include "machine/isa.hpp"

namespace sonde::cpu {

void report_device(plugin::Report& report) {
  report.device("cpu", 0);
  report.set(SONDE_KEY_NAME, host_identity().name);
  report.set(SONDE_KEY_KIND, "cpu");
}

}  // namespace sonde::cpu

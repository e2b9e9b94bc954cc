// What Linux knows of a card besides its address. report_pci_address gives it to every plugin.
#pragma once

#include <sonde/plugin.hpp>
#include <string>

namespace sonde::plugin {

void report_device_file(Report& report, const std::string& address);
void report_nearest_cores(Report& report, const std::string& address);

}  // namespace sonde::plugin

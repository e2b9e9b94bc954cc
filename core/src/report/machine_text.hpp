#pragma once

#include <sonde/report.hpp>

#include "report/table.hpp"

namespace sonde {

// Says that a machine is a recorded one: of which host, and when.
std::string origin_text(const Machine& machine);
void write_origin(Page& page, const Machine& machine);

void write_devices(Page& page, const Machine& machine);
void write_physical_devices(Page& page, const Machine& machine);
// Backends that are absent or have problems, with the reasons.
void write_backends(Page& page, const Machine& machine);
void write_plugins(Page& page, const Machine& machine);

void write_title(Page& page, const Device& device);
void write_properties(Page& page, const Properties& properties);
void write_ceilings(Page& page, const Device& device);

}  // namespace sonde

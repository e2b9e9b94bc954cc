#pragma once

#include <sonde/support.hpp>

#include "model/json.hpp"
#include "report/table.hpp"

namespace sonde {

// Operations against devices.
void write_support(Page& page, const std::vector<SupportRow>& rows);
json::value support_json(const std::vector<SupportRow>& rows);

// One case on every device.
void write_race(Page& page, const SupportRow& row);
json::value race_json(const SupportRow& row);

}  // namespace sonde

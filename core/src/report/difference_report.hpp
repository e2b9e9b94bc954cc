#pragma once

#include "model/json.hpp"
#include "report/table.hpp"
#include "snapshot/difference.hpp"

namespace sonde {

void write_difference(Page& page, const Difference& difference);
json::value difference_json(const Difference& difference);

}  // namespace sonde

#pragma once

#include <sonde/advice.hpp>

#include "model/json.hpp"
#include "report/table.hpp"

namespace sonde {

void write_advice(Page& page, const std::vector<Advice>& advice, const TuningHints& hints);
json::object advice_json(const std::vector<Advice>& advice, const TuningHints& hints);

void write_comparison(Page& page, const Comparison& comparison);
json::value comparison_json(const Comparison& comparison);

}  // namespace sonde

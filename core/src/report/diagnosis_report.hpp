#pragma once

#include <sonde/diagnosis.hpp>

#include "model/json.hpp"
#include "report/table.hpp"

namespace sonde {

void write_diagnosis(Page& page, const Diagnosis& diagnosis);
json::value diagnosis_json(const Diagnosis& diagnosis);

}  // namespace sonde

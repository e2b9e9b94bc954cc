#pragma once

#include "fleet/gathering.hpp"
#include "fleet/outliers.hpp"
#include "model/json.hpp"
#include "report/table.hpp"

namespace sonde::fleet {

struct Survey {
  const Gathered& gathered;
  std::vector<Group> groups;
  std::vector<Outlier> outliers;
};

void write_survey(Page& page, const Survey& survey);
json::value survey_json(const Survey& survey);

}  // namespace sonde::fleet

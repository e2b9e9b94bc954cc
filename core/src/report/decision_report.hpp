#pragma once

#include <sonde/selection.hpp>

#include "model/json.hpp"
#include "report/table.hpp"

namespace sonde {

struct PredictedCase {
  Case what;
  std::optional<Prediction> time;
  std::string error = {};  // Why there is no time.
};
using Predictions = std::vector<PredictedCase>;

void write_predictions(Page& page, const Predictions& predictions);
json::value predictions_json(const Predictions& predictions);

// The ranking, and each rejection.
void write_explanation(Page& page, const Selection& selection, bool nominal);
json::value selection_json(const Selection& selection);
// Shell lines that hide every device but these from the programs that follow.
void write_visibility(Page& page, const Machine& machine, const std::vector<std::string>& selected);

}  // namespace sonde

#pragma once

#include "analysis/predictor.hpp"
#include "model/json.hpp"
#include "platform/log.hpp"

namespace sonde {

json::value model_json(const TimingModel& model);
TimingModel model_from(const json::value& value);

// Fits a set of points once, and keeps the model in the cache under a digest of them.
FitModel fits_kept_in(const std::string& cache_folder, const platform::LogSink& log);

}  // namespace sonde

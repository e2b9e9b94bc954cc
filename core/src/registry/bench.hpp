#pragma once

#include "registry/session.hpp"

namespace sonde {

// Measures a device's ceilings and stores them. The answer has this run's figures and failures.
Device measure_ceilings(DeviceSession& session, const BenchOptions& options);

// Times the cases, or the building blocks of those that are not offered, and stores the timings.
// The answer has what is stored, with this run's outcome for these cases.
Operations time_cases(DeviceSession& session, const std::vector<Case>& cases,
                      const TimingOptions& options);

}  // namespace sonde

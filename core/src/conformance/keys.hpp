// The type and unit of each name in keys.h.
#pragma once

#include <sonde/model.hpp>

#include "conformance/finding.hpp"

namespace sonde::conformance {

// `live` is for a status call's answer.
void check_properties(const std::string& backend, const Properties& properties, bool live,
                      Findings& findings);

// Nothing for a ceiling of the plugin's own.
std::optional<Unit> unit_of_ceiling(const std::string& name);

}  // namespace sonde::conformance

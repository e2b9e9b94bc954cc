#include <algorithm>
#include <limits>

#include "compose/recipes.hpp"

namespace sonde::compose {
namespace {

struct MeasuredError {
  std::string_view operation;
  ErrorRange range;
};

// THE MEASURED ERRORS: a library's time over the composed time, on an idle CPU. One row for each
// operation that has a library, as {"ecdsa_verify", {low, high}}. docs/estimates.md repeats them.
std::vector<MeasuredError> measured_errors() { return {}; }

}  // namespace

ErrorRange error_range(std::string_view operation) {
  const std::vector<MeasuredError> rows = measured_errors();
  // Unbounded, but finite: JSON has no infinity.
  if (rows.empty()) return {0, std::numeric_limits<float>::max()};
  ErrorRange widest = rows.front().range;
  for (const auto& [measured, range] : rows) {
    if (measured == operation) return range;
    widest = {std::min(widest.low, range.low), std::max(widest.high, range.high)};
  }
  return widest;
}

}  // namespace sonde::compose

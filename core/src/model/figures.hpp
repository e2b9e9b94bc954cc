// Comparing figures of one ceiling, whether it is a rate or a time.
#pragma once

#include <sonde/model.hpp>

namespace sonde {

// How many times as fast `value` is as `reference`.
inline double speed_ratio(double value, double reference, Unit unit) {
  return unit == Unit::seconds ? reference / value : value / reference;
}

// NAME@BYTES. Near a cache's edge, such a figure leaps from run to run.
inline bool is_curve_point(std::string_view ceiling) {
  return ceiling.find('@') != std::string_view::npos;
}

// The host's memory, processors and slots have a part in it, and not only the device.
inline bool depends_on_host(std::string_view ceiling) {
  return ceiling.starts_with("transfer.") || ceiling.starts_with("launch.");
}

}  // namespace sonde

// Routes that have neither a UUID nor a PCI address.
#pragma once

#include <sonde/model.hpp>

namespace sonde {

// A flag on a route that could be any of several chips. Its `physical` keeps the count of chips
// right, and may name the wrong twin.
inline constexpr const char* guessed_chip_key = "device.chip_is_guessed";

// Equal for the routes of one driver, which lists a chip once.
inline std::string driver_of(const Device& device) {
  return (device.backend + "/").append(device.properties.text(SONDE_KEY_DRIVER_NAME));
}

}  // namespace sonde

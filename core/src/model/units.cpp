#include "model/units.hpp"

#include <array>
#include <cmath>

namespace sonde {
namespace {

std::string format_number(std::string_view key, double value) {
  if (key.ends_with("bytes") && value >= 0 && value < 0x1p63)
    return format_bytes(static_cast<std::uint64_t>(value));
  if (key.ends_with("_hz")) return format_scaled(value, "Hz");
  if (key.ends_with("_watts")) return format_figure(value) + " W";
  if (key.ends_with("_celsius")) return format_figure(value) + " °C";
  if (key == SONDE_KEY_LOAD) return format_percent(value);
  if (key.starts_with(SONDE_KEY_THEORY SONDE_CEILING_COMPUTE) ||
      key.starts_with(SONDE_KEY_THEORY SONDE_CEILING_MATRIX)) {
    return format_quantity(value, Unit::operations);
  }
  if (key.ends_with("bytes_per_second") || key.starts_with(SONDE_KEY_THEORY))
    return format_quantity(value, Unit::bytes);
  return format_figure(value);
}

}  // namespace

std::string format_scaled(double value, std::string_view unit) {
  constexpr std::array prefixes{"p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
  const std::size_t largest = unit == "s" ? 4 : prefixes.size() - 1;
  std::size_t prefix = 4;
  for (; prefix < largest && std::abs(value) >= 999.5; ++prefix) value /= 1000;
  for (; prefix > 0 && value != 0 && std::abs(value) < 0.9995; --prefix) value *= 1000;
  return format_figure(value) + " " + prefixes.at(prefix) + std::string(unit);
}

std::string format_percent(double share) {
  const double steps = std::abs(share) < 0.0995 ? 10 : 1;
  return format_figure(std::round(100 * share * steps) / steps) + "%";
}

std::string format_property(std::string_view key, const Property& property) {
  if (const auto* text = std::get_if<std::string>(&property.value)) return *text;
  if (const auto* flag = std::get_if<bool>(&property.value)) return *flag ? "yes" : "no";
  if (const auto* real = std::get_if<double>(&property.value)) return format_number(key, *real);
  const std::int64_t integer = std::get<std::int64_t>(property.value);
  if (key != SONDE_KEY_VENDOR_ID && key != SONDE_KEY_PRODUCT_ID)
    return format_number(key, static_cast<double>(integer));
  std::array<char, 24> hex{};
  std::snprintf(hex.data(), hex.size(), "0x%04llx", static_cast<unsigned long long>(integer));
  return hex.data();
}

}  // namespace sonde

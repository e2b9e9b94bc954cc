#include <array>
#include <charconv>
#include <cmath>
#include <sonde/units.hpp>

namespace sonde {

std::string format_figure(double value) {
  std::array<char, 320> text{};
  const auto [end, error] =
      std::abs(value) >= 999.5
          ? std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, 0)
          : std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 3);
  return {text.begin(), end};
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 1023.5; ++unit) value /= 1024;
  return format_figure(value) + " " + units.at(unit);
}

std::string format_bytes_beside(std::uint64_t bytes, std::uint64_t other) {
  const std::string rounded = format_bytes(bytes);
  return bytes != other && rounded == format_bytes(other) ? std::to_string(bytes) + " B" : rounded;
}

}  // namespace sonde

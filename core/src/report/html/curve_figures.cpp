// Bandwidth and latency against size: a chart for each NAME that has ceilings called NAME@BYTES.
#include <algorithm>
#include <cmath>

#include "model/figures.hpp"
#include "model/units.hpp"
#include "report/html/parts.hpp"
#include "report/html/plot.hpp"

namespace sonde::html {
namespace {

using Curve = std::map<std::uint64_t, const Measurement*>;

std::map<std::string_view, Curve> curves_of(const Device& device) {
  std::map<std::string_view, Curve> curves;
  for (const auto& [name, measurement] : device.measurements) {
    const auto [curve, bytes] = split_point(name);
    if (bytes > 0 && is_plottable(measurement.value)) curves[curve][bytes] = &measurement;
  }
  return curves;
}

std::string size_label(double bytes) {
  return format_bytes(static_cast<std::uint64_t>(std::min(bytes, 0x1p63)));
}

template <Unit unit>
std::string figure_label(double value) {
  return format_quantity(value, unit);
}

Html draw_curve(const Device& device, const Curve& curve, const std::string& title, bool narrow) {
  constexpr std::array labels{figure_label<Unit::operations>, figure_label<Unit::bytes>,
                              figure_label<Unit::seconds>};
  const Measurement& first = *curve.begin()->second;
  const Axis x{curve.begin()->first / 1.5, curve.rbegin()->first * 1.5, size_label, true};
  Axis y{first.value, first.value, labels.at(static_cast<std::size_t>(first.unit))};
  for (const auto& [bytes, measurement] : curve) {
    y.low = std::min(y.low, measurement->value);
    y.high = std::max(y.high, measurement->value);
  }
  // Room for labels under the curve, and for the caches' names over it.
  const double margin = std::max(1.6, std::pow(y.high / y.low, 0.2));
  y.low /= margin;
  y.high *= 1.2 * margin;
  Plot plot(narrow ? Point{330, 220} : Point{436, 250}, x, y);

  std::vector<Point> positions;
  positions.reserve(curve.size());
  for (const auto& [bytes, measurement] : curve)
    positions.push_back(plot.at(bytes, measurement->value));
  plot.line("curve", positions);
  for (const auto& [bytes, measurement] : curve) {
    plot.marker(plot.at(bytes, measurement->value), 0, measurement->disturbed,
                format_bytes(bytes) + ": " + y.label(measurement->value) +
                    (measurement->disturbed ? ", disturbed" : ""));
  }
  for (const std::string level : {"1", "2", "3"}) {
    // One thread follows a chain of loads, but all of them read.
    const std::string cache = SONDE_KEY_CACHE "l" + level;
    const double size =
        device.properties.number(cache + ".bytes").value_or(0) *
        (first.unit == Unit::seconds ? 1 : device.properties.number(cache + ".count").value_or(1));
    if (!(size > x.low && size < x.high)) continue;
    plot.line("cache", {plot.at(size, y.low), plot.at(size, y.high)}, true);
    const Point top = plot.at(size, y.high);
    plot.label_line({top.x - 1, top.y + 17}, {top.x + 24, top.y + 17}, "L" + level);
  }
  plot.label_point(positions.front(), y.label(first.value));
  if (curve.size() > 1) plot.label_point(positions.back(), y.label(curve.rbegin()->second->value));
  return plot.svg(narrow ? "narrow" : "wide", title + " of " + id_of(device) + " against size");
}

}  // namespace

Html curve_figures(const Device& device) {
  Html rates;
  Html latencies;
  for (const auto& [name, curve] : curves_of(device)) {
    const std::string title = name == SONDE_CEILING_MEMORY_READ      ? "Read bandwidth"
                              : name == SONDE_CEILING_MEMORY_LATENCY ? "Latency"
                                                                     : shortened(name, 60);
    const bool disturbed =
        std::ranges::any_of(curve, [](const auto& point) { return point.second->disturbed; });
    (curve.begin()->second->unit == Unit::seconds ? latencies : rates) += tag(
        "figure.curve",
        {tag("figcaption",
             {tag("h4", {title, " against size"}),
              disturbed ? tag("ul.legend", {tag("li", {swatch(0, true), "disturbed"})}) : Html()}),
         draw_curve(device, curve, title, false), draw_curve(device, curve, title, true)});
  }
  if (!rates.empty() || !latencies.empty()) return tag("div.pair", {rates, latencies});
  return all({tag("h4", {"Bandwidth and latency against size"}),
              unmeasured("Not measured.", command("bench", device, "--full"))});
}

}  // namespace sonde::html

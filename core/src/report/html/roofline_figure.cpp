// A device's ceilings as roofs over arithmetic intensity, with its timed operations under them.
#include <algorithm>
#include <sonde/parse.hpp>

#include "model/units.hpp"
#include "predict/roofline.hpp"
#include "report/html/parts.hpp"
#include "report/html/plot.hpp"

namespace sonde::html {
namespace {

constexpr auto categories =
    std::to_array<std::string_view>({"ml", "crypto", "zk", "fhe", "lattice", "dex"});

struct Roof {
  std::string name;
  double value = 0;
  bool in_theory = false;
  bool disturbed = false;

  std::string label(Unit unit, bool brief) const {
    const std::string figure = format_quantity(value, unit) + (disturbed ? "†" : "");
    const bool family_is_plain = name.starts_with("compute.") || name.starts_with("cache.");
    const std::string shown = brief && family_is_plain ? name.substr(name.find('.') + 1) : name;
    return shown + " " + figure + (in_theory ? " theory" : "");
  }
};

struct Run {
  const OperationResult* result = nullptr;
  double intensity = 0;
  double rate = 0;
  std::size_t category = 0;
  bool fits_in_cache = false;
};

std::string prefixed(double value) {
  std::string text = format_scaled(value, "");
  std::erase(text, ' ');
  return text;
}

std::string intensity_label(double value) {
  return value >= 999.5 ? prefixed(value) : format_figure(value);
}

class RooflineChart {
 public:
  RooflineChart(const Device& device, const std::vector<OperationResult>& operations)
      : device_(device) {
    add_roofs_over({"add"});
    add_roof(flat_, fastest_ceiling(device, SONDE_CEILING_MATRIX));
    for (const OperationResult& result : operations) add_run(result);
    if (!is_drawable()) return;
    for (const char* level : {"l3", "l2", "l1"}) {
      const std::string name = SONDE_CEILING_CACHE + std::string(level) + ".read";
      if (device.measured(name) > slopes_.front().value) add_roof(slopes_, name);
    }
    choose_axes();
  }

  bool is_drawable() const { return !flat_.empty() && !slopes_.empty(); }
  bool has_runs() const { return !runs_.empty(); }
  std::string main_slope() const { return slopes_.front().label(Unit::bytes, false); }

  Html draw(bool narrow) const {
    const double height = narrow ? 400 : 450;
    Plot plot({narrow ? 330.0 : 900.0, has_runs() ? height : 300}, x_, y_);
    const double bandwidth = slopes_.front().value;
    const auto corner = [&](double rate, double slope) { return plot.at(rate / slope, rate); };
    const auto foot = [&](double slope) { return corner(std::max(y_.low, x_.low * slope), slope); };
    plot.line("under",
              {plot.at(x_.low, y_.low), foot(bandwidth), corner(highest_, bandwidth),
               plot.at(x_.high, highest_), plot.at(x_.high, y_.low)},
              true);
    if (const double fastest = steepest(); fastest > bandwidth) {
      plot.line("cached",
                {plot.at(x_.low, y_.low), foot(fastest), corner(highest_, fastest),
                 corner(highest_, bandwidth), foot(bandwidth)},
                true);
    }
    for (const Roof& roof : flat_) {
      plot.line(roof.in_theory ? "roof theory" : "roof",
                {corner(roof.value, bandwidth), plot.at(x_.high, roof.value)});
    }
    for (const Roof& roof : slopes_) {
      const bool cache = &roof != &slopes_.front();
      const char* kind = roof.in_theory ? "roof theory" : "roof";
      plot.line(cache ? "cache" : kind, {foot(roof.value), corner(highest_, roof.value)}, cache);
    }
    for (const Run& run : runs_)
      plot.marker(plot.at(run.intensity, run.rate), run.category, run.result->support.disturbed,
                  tip(run));

    for (const Roof& roof : flat_) {
      const std::string label = roof.label(Unit::operations, narrow);
      const Point end = plot.at(x_.high, roof.value);
      if (!plot.label_line(end, corner(roof.value, bandwidth), label))
        plot.label_line(end, plot.at(x_.low, roof.value), label);
    }
    for (const Roof& roof : slopes_) {
      if (narrow && &roof != &slopes_.front()) continue;
      plot.label_line(corner(highest_, roof.value), foot(roof.value),
                      roof.label(Unit::bytes, narrow));
    }
    label_runs(plot, narrow);
    return plot.svg(narrow ? "narrow" : "wide", "Roofline of " + id_of(device_) + " with " +
                                                    counted(runs_.size(), "operation"));
  }

  // A mark above the solid lines looks like a mistake, so each gets its reason.
  Html notes_on_high_marks() const {
    constexpr double usual_drift = 1.04;  // Of a clock, between two runs.
    std::size_t cached = 0;
    std::vector<std::string> beyond;
    for (const Run& run : runs_) {
      if (is_from_cache(run)) {
        ++cached;
      } else if (is_above_slope(run) || run.rate > usual_drift * highest_) {
        beyond.push_back(run.result->what.operation);
      }
    }
    Html notes;
    if (cached > 0) {
      notes +=
          tag("p.note", {tag("strong", {"Above the solid slope: "}), counted(cached, "operation"),
                         " whose data fits in cache, which is faster than memory."});
    }
    if (!beyond.empty()) {
      notes += tag("p.note", {tag("strong", {"Above the roof: "}), join(beyond, ", "),
                              ". A run can beat a roof that was measured on a busy machine, or "
                              "with a slower kernel. To measure the roofs again, run ",
                              command("bench", device_, "--full")});
    }
    return notes;
  }

  Html legend() const {
    Html items;
    for (std::size_t i = 0; i < categories.size(); ++i) {
      if (std::ranges::count(runs_, i, &Run::category) > 0)
        items += tag("li", {swatch(i, false), categories.at(i)});
    }
    if (std::ranges::any_of(runs_, [](const Run& run) { return run.result->support.disturbed; }))
      items += tag("li", {swatch(0, true), "hollow: disturbed"});
    return tag("ul.legend", {items});
  }

 private:
  double steepest() const { return std::ranges::max(slopes_, {}, &Roof::value).value; }
  bool is_above_slope(const Run& run) const {
    return run.rate > run.intensity * slopes_.front().value;
  }
  bool is_from_cache(const Run& run) const {
    return run.fits_in_cache && is_above_slope(run) && run.rate <= highest_;
  }

  void add_roof(std::vector<Roof>& roofs, const std::string& name) const {
    const auto measured = device_.measurements.find(name);
    const Roof roof = measured == device_.measurements.end()
                          ? Roof{name, device_.theory(name).value_or(0), true}
                          : Roof{name, measured->second.value, false, measured->second.disturbed};
    if (is_plottable(roof.value) && std::ranges::count(roofs, name, &Roof::name) == 0)
      roofs.push_back(roof);
  }

  // The ones that the case's tier is judged by.
  void add_roofs_over(const Case& what) {
    const Roofline bounds(device_, *find_operation(what.operation), what.type);
    for (const std::string& name : ceilings_for({what})) {
      const double value = device_.measured(name).value_or(device_.theory(name).value_or(0));
      const bool memory = name.starts_with("memory.");
      // In theory all bandwidths are one, under the name of reading.
      const bool named = device_.measured(name) || name == SONDE_CEILING_MEMORY_READ;
      if (memory && named && slopes_.empty() && value == bounds.bandwidth())
        add_roof(slopes_, name);
      if (!memory && !name.starts_with("cache.") && value == bounds.rate()) add_roof(flat_, name);
    }
  }

  void add_run(const OperationResult& result) {
    if (!result.support.verified || !result.support.seconds) return;
    const Work work = work_of(result.what).unavoidable();
    const auto* category =
        std::ranges::find(categories, find_operation(result.what.operation)->category);
    const Run run{&result, work.operations / work.bytes, work.operations / *result.support.seconds,
                  static_cast<std::size_t>(category - categories.begin()),
                  work.bytes <= last_cache_bytes(device_)};
    if (!is_plottable(run.intensity) || !is_plottable(run.rate)) return;
    runs_.push_back(run);
    add_roofs_over(result.what);
  }

  void choose_axes() {
    const auto [lowest, highest] = std::ranges::minmax(flat_, {}, &Roof::value);
    const double bandwidth = slopes_.front().value;
    highest_ = highest.value;
    x_ = {std::min({0.1, lowest.value / bandwidth / 8, highest_ / steepest() / 2}),
          std::max(10.0, 12 * highest_ / bandwidth), intensity_label, false, "operations per byte"};
    y_ = {lowest.value / 8, 2.2 * highest_, prefixed, false, "operations per second"};
    for (const Run& run : runs_) {
      x_.low = std::min(x_.low, run.intensity / 2.5);
      x_.high = std::max(x_.high, 3 * run.intensity);
      y_.low = std::min(y_.low, run.rate / 2);
      y_.high = std::max(y_.high, 2 * run.rate);
    }
    y_.low = std::min(y_.low, 0.2 * bandwidth);
  }

  std::string tip(const Run& run) const {
    const Support& support = run.result->support;
    return to_string(run.result->what) + ": " + format_quantity(run.rate, Unit::operations) +
           (support.roofline_share ? ", " + format_percent(*support.roofline_share) + " of its roof"
                                   : "") +
           (is_from_cache(run) ? ", from cache" : "") +
           (run.result->support.disturbed ? ", disturbed" : "");
  }

  // Runs that lie on one spot share a label.
  void label_runs(Plot& plot, bool narrow) const {
    struct Spot {
      Point position;
      std::string first;
      std::string names;
      std::size_t others = 0;
    };
    std::vector<Spot> spots;
    for (const Run& run : runs_) {
      const Point position = plot.at(run.intensity, run.rate);
      const std::string& name = run.result->what.operation;
      const auto near = std::ranges::find_if(
          spots, [&](const Spot& spot) { return distance(spot.position, position) < one_spot; });
      if (near == spots.end()) {
        spots.push_back({position, name, name});
      } else {
        near->names += ", " + name;
        ++near->others;
      }
    }
    // Those in a crowd have the fewest places to choose from, and so choose first.
    std::multimap<std::ptrdiff_t, const Spot*, std::greater<>> by_crowding;
    for (const Spot& spot : spots) {
      const auto is_close = [&](const Spot& other) {
        return distance(spot.position, other.position) < 26;
      };
      by_crowding.emplace(std::ranges::count_if(spots, is_close), &spot);
    }
    for (const auto& [crowding, spot] : by_crowding) {
      const auto& [position, first, names, others] = *spot;
      const bool whole = others == 0 || (!narrow && names.size() <= 36);
      if (whole && plot.label_point(position, names)) continue;
      if (others > 0) plot.label_point(position, first + " +" + std::to_string(others));
    }
  }

  const Device& device_;
  std::vector<Roof> flat_;
  std::vector<Roof> slopes_;  // Main memory's first.
  std::vector<Run> runs_;
  double highest_ = 0;
  Axis x_;
  Axis y_;
};

}  // namespace

Html roofline_figure(const Device& device, const std::vector<OperationResult>& operations) {
  const RooflineChart chart(device, operations);
  const Html title = tag("h4", {"Roofline"});
  if (!chart.is_drawable())
    return all({title, unmeasured("Its roofs are not measured.", command("bench", device))});
  return tag(
      "figure.roofline",
      {tag("figcaption", {title, chart.legend()}), chart.draw(false), chart.draw(true),
       chart.has_runs()
           ? tag("p.note", {"Each mark is a timed operation, and the lines are its limits. The "
                            "flat roofs are arithmetic in each type, the solid slope is memory (",
                            chart.main_slope(), "), and any dotted ones are caches."})
           : unmeasured("No operation is timed.", command("ops", device, "--measure")),
       chart.notes_on_high_marks()});
}

}  // namespace sonde::html

// A drawing with two logarithmic axes, whose labels keep clear of one another.
#pragma once

#include <vector>

#include "report/html/markup.hpp"

namespace sonde::html {

// Beyond this range a figure is no measurement, and would leave no room for the others.
inline bool is_plottable(double value) { return value >= 1e-15 && value <= 1e21; }

struct Point {
  double x = 0;
  double y = 0;
};

// Markers that are closer than this look like one.
inline constexpr double one_spot = 5;

double distance(Point from, Point to);

struct Axis {
  double low = 0;
  double high = 0;
  std::string (*label)(double value) = nullptr;
  bool binary = false;  // Its ticks are powers of two.
  std::string_view title = {};
};

struct Tick {
  double value = 0;
  std::string label;  // Empty where there is room for only a grid line.
};

// For an axis of that length. Labels on a horizontal one need room for their width.
std::vector<Tick> ticks_of(const Axis& axis, double length, bool horizontal);

class Plot {
 public:
  Plot(Point size, const Axis& x, const Axis& y);

  Point at(double x, double y) const;
  // Straight from each position to the next. Labels avoid it unless it is `faint`.
  void line(std::string_view kind, const std::vector<Point>& positions, bool faint = false);
  // `shape` is a number: each has its own outline and colour.
  void marker(Point position, std::size_t shape, bool hollow, std::string_view tip);
  // Labels come after all lines and markers. One for which there is no room is left out.
  bool label_point(Point position, std::string_view text);
  bool label_line(Point from, Point to, std::string_view text);

  Html svg(std::string_view kind, std::string_view description) const;

 private:
  struct Box {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;
  };

  void draw_axes();
  bool is_free(const Box& box) const;
  bool is_nearer_another(const Box& label, Point own) const;
  void occupy(Point position, double radius);

  Point size_;
  Axis x_;
  Axis y_;
  Box area_;
  std::vector<Box> taken_;
  std::vector<Point> marked_;
  Html lines_;
  Html markers_;
  Html labels_;
};

// A marker alone, for a legend.
Html swatch(std::size_t shape, bool hollow);

}  // namespace sonde::html

// Which devices the page shows in full, and in what order.
#pragma once

#include <sonde/model.hpp>

namespace sonde::html {

inline constexpr std::size_t most_detailed_chips = 16;
inline constexpr std::size_t most_detailed_routes = 6;  // To each chip.

struct Chip {
  std::vector<const Device*> routes;  // The first with measurements leads.
  std::string name;
  bool repeats = false;  // An earlier chip is of the same model.
  std::string anchor;    // Empty unless it is shown in full.

  const Device& lead() const { return *routes.front(); }
  std::span<const Device* const> detailed() const {
    return {routes.data(), anchor.empty() ? 0 : std::min(routes.size(), most_detailed_routes)};
  }
};

// The CPU comes last.
std::vector<Chip> outline_of(const Machine& machine);

}  // namespace sonde::html

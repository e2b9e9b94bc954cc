// What changed between two snapshots.
#pragma once

#include <sonde/snapshot.hpp>

namespace sonde {

struct Difference {
  // An absent side is one where it did not exist.
  struct PropertyChange {
    std::string name;
    std::optional<Property> before;
    std::optional<Property> after;
  };
  struct FigureChange {
    std::string name;  // A ceiling, or a case and its implementation.
    Measurement before;
    Measurement after;
  };
  struct BackendChange {
    std::string name;
    const Backend* before = nullptr;
    const Backend* after = nullptr;
  };
  struct DeviceChange {
    const Device* before = nullptr;
    const Device* after = nullptr;
    std::vector<PropertyChange> properties = {};
    std::vector<FigureChange> figures = {};
    // These two are no changes: the slower figure was disturbed, or only one side has a figure.
    std::vector<FigureChange> disturbed = {};
    std::size_t unpaired = 0;
  };

  const Machine& before;
  const Machine& after;
  std::vector<BackendChange> backends = {};
  std::vector<const Device*> removed = {};
  std::vector<const Device*> added = {};
  std::vector<DeviceChange> devices = {};  // Each that is in both.

  bool has_changes() const;
};

// The answer points into both.
Difference difference_between(const Snapshot& before, const Snapshot& after);

}  // namespace sonde

#include "predict/roofline.hpp"

#include <algorithm>
#include <set>

#include "model/datasheet_keys.hpp"

namespace sonde {
namespace {

// The ceilings that can bound the operation. The highest of them is its limit.
std::vector<std::string> rate_ceilings(const Operation& operation, DataType type) {
  if (!operation.bound.empty()) return {std::string(operation.bound)};
  const std::string name(name_of(type));
  std::vector<std::string> names = {SONDE_CEILING_COMPUTE + name};
  if (operation.uses_matrix_units) names.push_back(SONDE_CEILING_MATRIX + name);
  // Narrow types can be widened.
  if (type == DataType::tf32 || info(type).bits < 32)
    names.emplace_back(SONDE_CEILING_COMPUTE "f32");
  return names;
}

constexpr std::array bandwidth_ceilings{SONDE_CEILING_MEMORY_READ, SONDE_CEILING_MEMORY_COPY,
                                        SONDE_CEILING_MEMORY_TRIAD};

template <class Names, class Find>
double best_of(const Names& names, Find find) {
  double best = 0;
  for (const auto& name : names) best = std::max(best, find(name).value_or(0));
  return best;
}

std::string cache_key(std::size_t level) { return SONDE_KEY_CACHE "l" + std::to_string(level); }

double cache_bytes(const Device& device, std::size_t level) {
  const std::string cache = cache_key(level);
  return device.properties.number(cache + ".bytes").value_or(0) *
         device.properties.number(cache + ".count").value_or(1);
}

}  // namespace

Roofline::Roofline(const Device& device, const Operation& operation, DataType type) {
  const auto best = [&](const auto& names) {
    const double measured =
        best_of(names, [&](std::string_view name) { return device.measured(name); });
    for (const auto& name : names) {
      const auto figure = device.measurements.find(name);
      disturbed_ = disturbed_ || (figure != device.measurements.end() && figure->second.disturbed &&
                                  figure->second.value == measured);
    }
    // Use derived peaks only if none of these ceilings was measured.
    measured_ = measured_ && measured > 0;
    guessed_ = guessed_ || (measured == 0 && best_of(names, [&](std::string_view name) {
                                               return device.theory(name);
                                             }) == 0);
    return measured > 0
               ? measured
               : best_of(names, [&](std::string_view name) { return peak_of(device, name); });
  };
  rate_ = best(rate_ceilings(operation, type));
  if (operation.uses_matrix_units) {
    const std::string name(name_of(type));
    const std::string matrix = SONDE_CEILING_MATRIX + name;
    // Vector units say nothing of the matrix units that this type would run on, nor does a kernel
    // that reaches only some of them.
    const bool falls_short =
        !device.properties.text(SONDE_KEY_PARTIAL + matrix).empty() ||
        (device.properties.text(SONDE_KEY_TYPE + name) == "matrix" && !device.measured(matrix));
    const double gemm = device.measured(SONDE_CEILING_GEMM + name).value_or(0);
    if (falls_short && gemm <= rate_) {
      rate_ = std::max(rate_, peak_of(device, matrix).value_or(0));
      measured_ = false;
    }
    rate_ = std::max(rate_, gemm);
  }
  bandwidth_ = best(bandwidth_ceilings);
  // One piece of an integer operation runs on one lane. Any other piece uses a whole core or unit.
  const double units = device.properties.number(SONDE_KEY_UNITS).value_or(1);
  const double lane_rate = device.runs_on_cpu() ? 6e9 : 1.5e9;
  piece_rate_ = operation.bound.empty() ? rate_ / std::max(units, 1.0) : lane_rate;
  launch_seconds_ = device.measured(SONDE_CEILING_LAUNCH).value_or(0);
  for (std::size_t level = 0; level < caches_.size(); ++level) {
    caches_[level] = {cache_bytes(device, level + 1),
                      device.measured(cache_key(level + 1) + ".read").value_or(0)};
  }
}

double Roofline::least_seconds(const Work& work) const {
  double bandwidth = bandwidth_;
  for (const Cache& cache : caches_) {
    // Beyond half of a cache, cases are timed from memory: see rotation_sets.
    if (2 * work.bytes <= cache.bytes) bandwidth = std::max(bandwidth, cache.bandwidth);
  }
  return std::max(rate_ > 0 ? work.operations / rate_ : 0,
                  bandwidth > 0 ? work.bytes / bandwidth : 0);
}

double Roofline::likely_seconds(const Work& work) const {
  return std::max(least_seconds(work), serial_seconds(work));
}

double last_cache_bytes(const Device& device) {
  // A CPU's L3 may hold only what its L2 has evicted. Its plugin counts both when it decides
  // whether to time a case from memory.
  const double l2 = cache_bytes(device, 2);
  const double l3 = cache_bytes(device, 3);
  return std::max(cache_bytes(device, 1), device.is_host_cpu() ? l2 + l3 : std::max(l2, l3));
}

std::vector<std::string> ceilings_for(const std::vector<Case>& cases) {
  std::set<std::string> names(bandwidth_ceilings.begin(), bandwidth_ceilings.end());
  names.insert({SONDE_CEILING_LAUNCH, SONDE_CEILING_CACHE "l?.read"});
  for (const Case& what : cases) {
    const Operation* operation = catalogued(what);
    if (operation == nullptr) continue;
    for (std::string& name : rate_ceilings(*operation, what.type)) names.insert(std::move(name));
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> ceilings_used_by(const std::vector<Case>& cases) {
  std::vector<std::string> names = ceilings_for(cases);
  names.emplace_back(SONDE_CEILING_MEMORY_WRITE);
  for (const Case& what : cases) {
    const Operation* operation = catalogued(what);
    const std::string type(name_of(what.type));
    if (operation == nullptr) names.push_back(SONDE_CEILING_COMPUTE + type);
    if (operation != nullptr && operation->uses_matrix_units)
      names.push_back(SONDE_CEILING_GEMM + type);
  }
  return names;
}

}  // namespace sonde

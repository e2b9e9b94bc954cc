#include "masks.hpp"

#include <algorithm>
#include <cstdlib>
#include <sonde/probing.hpp>
#include <sstream>

namespace sonde::rocm {
namespace {

// HIP obeys CUDA's mask while its own is unset.
std::array<const char*, 2> variables_in_force() {
  const auto [rocr, hip, cuda] = mask_variables;
  return {rocr, std::getenv(hip) != nullptr ? hip : cuda};
}

// An entry is an index, or GPU- and the start of just one device's unique id.
std::optional<std::size_t> find_entry(std::string entry, const std::vector<Shown>& all) {
  std::erase(entry, ' ');
  if (const auto index = plugin::parse_integer(entry); index >= 0 && index < std::ssize(all))
    return *index;
  std::ranges::transform(entry, entry.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
  if (!entry.starts_with("gpu-") || entry == "gpu-") return std::nullopt;
  const auto is_named = [&](const Shown& shown) {
    return shown.node->unique_id.starts_with(entry.substr(4));
  };
  if (std::ranges::count_if(all, is_named) != 1) return std::nullopt;
  return std::ranges::find_if(all, is_named) - all.begin();
}

// The list ends at its first entry that names no device.
std::vector<Shown> apply_mask(const char* mask, std::vector<Shown> all) {
  for (std::size_t i = 0; i < all.size(); ++i) all[i].index = i;
  if (mask == nullptr) return all;
  std::vector<Shown> left;
  std::istringstream entries(mask);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::optional<std::size_t> index = find_entry(entry, all);
    if (!index) break;
    if (std::ranges::count(left, *index, &Shown::index) == 0) left.push_back(all[*index]);
  }
  return left;
}

}  // namespace

std::string describe_masks() {
  std::string text;
  for (const char* variable : variables_in_force()) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    text.append(text.empty() ? "" : " with ")
        .append(variable)
        .append("=\"")
        .append(value)
        .append("\"");
  }
  return text;
}

std::vector<Shown> apply_masks(const std::vector<const Node*>& reachable) {
  std::vector<Shown> shown;
  shown.reserve(reachable.size());
  for (const Node* node : reachable) shown.push_back({node, 0});
  for (const char* variable : variables_in_force())
    shown = apply_mask(std::getenv(variable), shown);
  return shown;
}

}  // namespace sonde::rocm

#include <algorithm>

#include "analysis/contender.hpp"

namespace sonde {
namespace {

// Cards of one model that are further apart than this are not equals: one of them is unwell.
constexpr double twin_tolerance = 1.15;

int place_in_fixed_order(const Profile& profile) {
  if (profile.software) return 6;
  switch (profile.kind) {
    case Kind::discrete: return 0;
    case Kind::virtual_gpu: return 1;
    case Kind::integrated: return 2;
    case Kind::cpu: return 3;
    case Kind::accelerator: return 4;
    default: return 5;
  }
}

auto standing_of(const Contender& contender) {
  return std::pair(contender.missing.size(), contender.preference);
}

// Coarse, so that a few percent of load or a few MiB do not reorder idle cards.
auto idleness_of(const Contender& contender) {
  constexpr int free_step_bits = 28;
  return std::pair(
      static_cast<int>(contender.live->load * 10),
      -static_cast<std::int64_t>(contender.live->free_bytes.value_or(0) >> free_step_bits));
}

// A device with no time goes before the first that has one and is of a later kind.
void merge_untimed(std::vector<Contender*>& order) {
  for (auto at = order.begin(); at != order.end(); ++at) {
    const Contender& untimed = **at;
    if (untimed.is_timed()) continue;
    const auto later = std::find_if(order.begin(), at, [&](const Contender* other) {
      return standing_of(*other) == standing_of(untimed) &&
             place_in_fixed_order(*other->profile) > place_in_fixed_order(*untimed.profile);
    });
    std::rotate(later, at, at + 1);
  }
}

}  // namespace

bool are_equals(const Contender& one, const Contender& other) {
  if (standing_of(one) != standing_of(other) ||
      one.profile->model_name != other.profile->model_name)
    return false;
  // Times on different bases do not compare.
  if (one.time.basis != other.time.basis) return true;
  const auto [faster, slower] = std::minmax(one.time.seconds, other.time.seconds);
  return slower <= twin_tolerance * faster ||
         (one.time.basis <= Basis::model &&
          std::max(one.time.low, other.time.low) <= std::min(one.time.high, other.time.high));
}

void rank_contenders(std::vector<Contender>& contenders, bool steady) {
  std::vector<Contender*> order;
  order.reserve(contenders.size());
  for (Contender& contender : contenders) order.push_back(&contender);
  std::ranges::sort(order, {}, [](const Contender* contender) {
    return std::tuple(standing_of(*contender), !contender->is_timed(), contender->time.seconds,
                      place_in_fixed_order(*contender->profile),
                      std::string_view(contender->profile->device.key));
  });
  merge_untimed(order);
  for (auto first = order.begin(); first != order.end();) {
    auto end = first + 1;
    for (auto at = end; at != order.end(); ++at) {
      if (are_equals(**first, **at)) std::rotate(end++, at, at + 1);
    }
    std::ranges::sort(first, end, {}, [steady](const Contender* twin) {
      return std::pair(steady ? std::pair<int, std::int64_t>() : idleness_of(*twin),
                       std::string_view(twin->profile->device.key));
    });
    first = end;
  }
  std::vector<Contender> ranked;
  ranked.reserve(order.size());
  for (Contender* contender : order) ranked.push_back(std::move(*contender));
  contenders = std::move(ranked);
}

}  // namespace sonde

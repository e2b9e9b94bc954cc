#include "select/live_states.hpp"

#include <mutex>

#include "select/twins.hpp"

namespace sonde {

std::shared_ptr<const LiveStates> ask_about(Context& context, const Evidence& evidence,
                                            const std::vector<const RouteEvidence*>& routes,
                                            const LiveStates& known) {
  std::vector<const RouteEvidence*> with_twins = routes;
  std::set<const RouteEvidence*> seen(routes.begin(), routes.end());
  for (const RouteEvidence* route : routes) {
    for (const ChipEvidence* twin : twins_of(evidence, route->device)) {
      if (seen.insert(twin->routes.front()).second) with_twins.push_back(twin->routes.front());
    }
  }
  std::shared_ptr<LiveStates> more;
  const auto ask = [&](auto is_wanted) {
    const LiveStates& so_far = more ? *more : known;
    std::vector<std::string> keys;
    seen.clear();
    for (const RouteEvidence* route : with_twins) {
      for (const RouteEvidence* other : evidence.chip_of(*route).routes) {
        if (is_wanted(*route, *other, so_far) && !so_far.routes.contains(other->device.key) &&
            other->unusable.empty() && seen.insert(other).second)
          keys.push_back(other->device.key);
      }
    }
    if (keys.empty()) return;
    if (!more) more = std::make_shared<LiveStates>(known);
    for (const Status& status : context.status(keys))
      more->add(evidence.route(status.id).device, status);
  };
  ask([](const RouteEvidence& route, const RouteEvidence& other, const LiveStates& /*so_far*/) {
    return &other == &route || other.device.is_native();
  });
  // Each API takes its time to start, so the others are asked only if they may know more.
  ask([](const RouteEvidence& /*route*/, const RouteEvidence& other, const LiveStates& so_far) {
    const auto chip = so_far.chips.find(other.device.physical);
    return !other.software && (chip == so_far.chips.end() || !chip->second.is_settled());
  });
  return more;
}

LiveStates states_now(Context& context, const Evidence& evidence,
                      std::vector<const RouteEvidence*> routes) {
  if (context.is_snapshot()) return {};
  if (evidence.host != nullptr && std::ranges::count(routes, evidence.host) == 0 &&
      std::ranges::any_of(routes, &RouteEvidence::shares_host_memory))
    routes.push_back(evidence.host);
  const auto asked = ask_about(context, evidence, routes, {});
  return asked ? *asked : LiveStates();
}

std::shared_ptr<const LiveStates> RecentStates::reusable() {
  const std::scoped_lock lock(mutex_);
  return asking_seconds_ > 0.05 && second_.seconds() < 1 ? states_ : nullptr;
}

void RecentStates::keep(std::shared_ptr<const LiveStates> states, double asking_seconds) {
  const std::scoped_lock lock(mutex_);
  if (second_.seconds() >= 1) {
    second_ = {};
    asking_seconds_ = 0;
  }
  asking_seconds_ += asking_seconds;
  states_.swap(states);
}

bool RecentStates::is_first_try(const std::string& key, std::vector<std::string> ceilings) {
  const std::scoped_lock lock(mutex_);
  return tried_.emplace(key, std::move(ceilings)).second;
}

}  // namespace sonde

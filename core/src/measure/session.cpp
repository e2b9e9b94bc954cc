#include "measure/session.hpp"

#include <algorithm>
#include <sonde/parse.hpp>

#include "measure/statuses.hpp"
#include "model/json_reading.hpp"
#include "model/own_operations.hpp"
#include "platform/clock.hpp"
#include "platform/system.hpp"
#include "worker/service.hpp"

namespace sonde {
namespace {

constexpr double lock_wait_seconds = 600;

// All that differs in measuring a software driver, whose kernels run on threads of its own.
struct Handling {
  double launch_seconds = Sampling().launch_seconds;
  bool waits_in_empty_launches = false;
};

Handling handling_of(const Device& device) {
  // Starting its own threads costs microseconds.
  if (device.is_host_cpu()) return {.launch_seconds = 1e-3};
  if (!device.is_software()) return {};
  return {
      // Waking its threads takes a tenth of a millisecond.
      .launch_seconds = 5e-3,
      // With nothing to run they wait for each other, and that is no disturbance.
      .waits_in_empty_launches = true,
  };
}

Attributes attributes_heeded_by(const Offer& offer, const Device& device) {
  const Operation* operation = find_operation(offer.operation);
  if (operation == nullptr)
    return described_operation(device, offer.operation).value_or(OwnOperation{}).attributes;
  Attributes with;
  if ((offer.flags & SONDE_CASE_ATTRIBUTES) == 0) return with;
  for (const Attribute& attribute : operation->attributes) with.emplace(attribute.name, 1);
  return with;
}

std::vector<Case> operations_in(const std::vector<Offer>& offers, const Device& device) {
  std::vector<Case> offered;
  for (const Offer& offer : offers) {
    const std::optional<DataType> type =
        offer.ceiling.empty() ? data_type_named(offer.type) : std::nullopt;
    if (type)
      offered.push_back({offer.operation, *type, offer.shape, offer.implementation, 0,
                         offer.shape.empty() ? attributes_heeded_by(offer, device) : Attributes()});
  }
  return offered;
}

}  // namespace

void note_fault(Device& run, const std::string& name, const Problem& problem,
                std::optional<Case> what) {
  add_fault(run, name, problem, {problem.cause, std::move(what)});
  if (condemns_chip(problem.cause)) add_fault(run, whole_device, problem, {problem.cause});
}

DeviceSession::DeviceSession(const Settings& settings, const Inventory& inventory,
                             const Device& device, Claim claim)
    : settings_(settings),
      inventory_(inventory),
      device_(device),
      route_(inventory.route_to(device)),
      claim_(claim),
      cache_(settings.cache_folder, settings.system_cache, settings.log),
      lock_(cache_.lock_path(device), claim == Claim::yielding ? 0 : lock_wait_seconds,
            [&] { settings.stop_if_cancelled(); }),
      channel_(settings, route_.source, route_.part.environment) {}

// Closing lets a driver save the kernels that it compiled.
DeviceSession::~DeviceSession() {
  try {
    if (is_open_) channel_.ask({{"do", "close"}}, std::min(settings_.timeout(), 5.0));
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the worker has been ended.
  }
}

Device DeviceSession::blank_run() const {
  Device run = device_;
  run.measurements.clear();
  clear_faults(run);
  return run;
}

Device DeviceSession::stored_device() const {
  Device device = device_;
  cache_.load(entry(), device);
  return device;
}

ChipState DeviceSession::read_chip_state() {
  ChipState chip;
  const auto ask_others = [&](bool native) {
    std::vector<const Device*> others;
    for (const Device& other : inventory_.machine.devices) {
      if (other.physical == device_.physical && &other != &device_ && !other.is_software() &&
          other.is_native() == native)
        others.push_back(&other);
    }
    const std::vector<Status> all = read_statuses(settings_, inventory_, others);
    for (std::size_t i = 0; i < all.size(); ++i) chip.add(*others[i], all[i]);
  };
  // Ask the native route first, or it could mistake this session's worker for another process.
  ask_others(true);
  const Status own = ask_status(channel_, settings_, device_, route_);
  const std::string_view share = own.properties.text(SONDE_KEY_SHARE);
  if (checks_share_ && !share.empty() && share != device_.properties.text(SONDE_KEY_SHARE))
    throw ShareChanged();
  chip.add(device_, own);
  if (!chip.is_settled()) ask_others(false);
  return chip;
}

std::uint64_t DeviceSession::available_memory(const ChipState& chip) const {
  std::optional<std::uint64_t> least = chip.free_bytes;
  const auto limit_to = [&](const Properties& known) {
    for (const char* key :
         {SONDE_KEY_MEMORY_FREE, SONDE_KEY_MEMORY_USABLE, SONDE_KEY_MEMORY_TOTAL}) {
      if (const auto bytes = known.count(key)) least = std::min(*bytes, least.value_or(*bytes));
    }
  };
  limit_to(device_.properties);
  // If the API reports no memory size, assume one. An allocation that fails is only a refusal.
  if (!least) least = std::uint64_t{4} << 30;

  // A device that works in the system's memory is under the host's limits too.
  const Device* host = host_of(inventory_.with_host().machine);
  if (host == nullptr || host == &device_ || !shares_host_memory(device_)) return *least;
  const std::uint64_t own = *least;
  limit_to(host->properties);
  if (host->physical != device_.physical)
    limit_to(read_statuses(settings_, inventory_.with_host(), {host}).front().properties);
  return std::min(own, *least + dedicated_bytes(device_));
}

void DeviceSession::check_status() {
  const auto leave_alone = [&](const std::string& why, Cause cause) {
    obstacle_ = {why + "; name it to measure it all the same", cause};
  };
  if (claim_ == Claim::usual) {
    const HiddenChips hidden = hidden_chips(inventory_.machine);
    if (const auto found = hidden.find(device_.physical); found != hidden.end())
      return leave_alone(found->second, Cause::mask);
  }
  const ChipState chip = read_chip_state();
  const bool is_full = chip.is_full(reachable_bytes(device_));
  // Other status failures say little, so go on and try to open the device.
  if (chip.obstacle &&
      (chip.obstacle->cause == Cause::busy || condemns_chip(chip.obstacle->cause))) {
    obstacle_ = *chip.obstacle;
  } else if (claim_ == Claim::yielding && (chip.in_use || is_full)) {
    obstacle_ = {"in use by other processes", Cause::in_use};
  } else if (claim_ == Claim::usual && !device_.runs_on_cpu() && (chip.in_use || is_full)) {
    leave_alone(chip.in_use ? "in use by other processes" : "its memory is full", Cause::in_use);
  }
  memory_bytes_ =
      static_cast<std::uint64_t>(memory_share_ * static_cast<double>(available_memory(chip)));
}

const std::vector<Offer>& DeviceSession::offers() {
  if (offers_) return *offers_;
  offers_.emplace();
  obstacle_ = {std::string(device_.unusable()), Cause::unusable};
  if (lock_.contended()) {
    obstacle_ = {claim_ == Claim::yielding
                     ? "another process is measuring it"
                     : "another process has been measuring it for ten minutes",
                 Cause::in_use};
  }
  if (obstacle_.empty()) check_status();
  if (obstacle_.empty()) open();
  if (!obstacle_.empty() && is_fault(obstacle_.cause)) {
    Device run = blank_run();
    note_fault(run, whole_device, obstacle_);
    cache_.add_run(entry(), run);
  }
  return *offers_;
}

Operations DeviceSession::operations() const {
  Operations known = cache_.operations(entry());
  known.offered = operations_in(*offers_, device_);
  known.problems = problems_;
  return known;
}

bool DeviceSession::open() {
  // In the host's own process, the threads and the heap are not Sonde's to change.
  const bool software = device_.is_software() && route_.source.entry == nullptr;
  const Reply reply = channel_.ask({{"do", "open"},
                                    {"key", route_.key},
                                    {"scratch", cache_.scratch_folder(device_)},
                                    {"memory", memory_bytes_},
                                    {"software", software}},
                                   settings_.timeout());
  is_open_ = reply.ok();
  is_warm_ = false;
  if (!is_open_) obstacle_ = failure_in(reply);
  if (is_open_ && offers_->empty()) {
    offers_ = vector_from(reply.body.at("offers"), offer_from);
    cache_.depend_on(reply.body.at("libraries").as_object());
    cache_.store_ceiling_offers(entry(), *offers_);
    problems_ = reply.problems;
    cache_.store_offers(entry(), operations_in(*offers_, device_), problems_);
  }
  return is_open_;
}

Problem DeviceSession::failure_in(const Reply& reply) const {
  Problem problem = reply.reason;
  if (problem.cause == Cause::busy) problem.insert(0, "busy: ");
  if (reply.lost && !route_.part.name.empty()) problem.insert(0, route_.part.name + ": ");
  return problem;
}

Sampling DeviceSession::usual_sampling() const {
  return {.launch_seconds = handling_of(device_).launch_seconds, .on_cpu = device_.runs_on_cpu()};
}

Attempt DeviceSession::measure(const Offer& offer, Sampling sampling,
                               const std::function<void()>& meanwhile, double extra_wait_seconds) {
  // Do not count the same fault again for each case that it blocks.
  if (!obstacle_.empty())
    return {.problem = {obstacle_, is_fault(obstacle_.cause) ? Cause::unusable : obstacle_.cause}};
  if (!is_open_ && !open()) return {.problem = obstacle_};
  const std::string what = offer.ceiling.empty()
                               ? offer.operation + " " + offer.type + " " + to_string(offer.shape) +
                                     (offer.with.empty() ? "" : " ") + to_string(offer.with)
                               : offer.ceiling;
  if (settings_.progress) settings_.progress(device_.id(), what);
  if (offer.operation == "launch" && handling_of(device_).waits_in_empty_launches)
    sampling.on_cpu = false;
  if (!std::exchange(is_warm_, true) && !is_warm_up(offer))
    sampling.warm_up_seconds = std::min(0.05, sampling.budget_seconds);

  const Reply reply = channel_.ask(
      {{"do", "measure"}, {"offer", to_json(offer)}, {"sampling", to_json(sampling)}},
      settings_.timeout() + sampling.warm_up_seconds + sampling.budget_seconds + extra_wait_seconds,
      meanwhile);
  Attempt attempt{.problem = failure_in(reply)};
  if (reply.ok()) {
    cache_.depend_on(reply.body.at("libraries").as_object());
    try {
      return {measurement_at(reply.body.at("measurement"))};
    } catch (const InputError&) {
      attempt.problem = {"impossible rate: it is beyond any hardware", Cause::wrong_output};
    }
  }
  settings_.note(SONDE_LOG_INFO, device_.id() + " " + what + " by " + offer.implementation + ": " +
                                     attempt.problem);
  // After most driver errors, a process cannot use the device again.
  if (reply.lost || (attempt.is_fault() && attempt.problem.cause != Cause::wrong_output)) {
    channel_.reset();
    is_open_ = false;
    if (reply.timed_out() || --restarts_left_ < 0)
      obstacle_ = {"not measured after " + what + " failed", Cause::unusable};
  }
  return attempt;
}

Attempt DeviceSession::measure_and_watch(const Offer& offer, const Sampling& sampling,
                                         Properties& status) {
  if (!watcher_) watcher_.emplace(settings_, route_.source, route_.part.environment);
  const platform::Stopwatch clock;
  std::optional<Status> seen;
  Attempt attempt = measure(offer, sampling, [&] {
    if (!seen && 2 * clock.seconds() > sampling.warm_up_seconds)
      seen = ask_status(*watcher_, settings_, device_, route_);
  });
  // An in-process plugin cannot be asked during the run, so it is asked just after.
  if (!seen && attempt.measurement) seen = ask_status(channel_, settings_, device_, route_);
  if (seen) status = std::move(seen->properties);
  return attempt;
}

}  // namespace sonde

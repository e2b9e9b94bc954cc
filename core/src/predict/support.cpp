#include "predict/support.hpp"

#include <sonde/parse.hpp>

#include "model/cases.hpp"
#include "model/names.hpp"
#include "model/own_operations.hpp"
#include "predict/roofline.hpp"

namespace sonde {
namespace {

constexpr auto level_names =
    std::to_array<std::string_view>({"unsupported", "estimated", "emulated", "native"});

Support unsupported(std::string reason, Source source) {
  return {Level::unsupported, std::move(reason), source};
}

// Fields, curves and bytes are worked on in 32-bit words, and quantised weights in f32.
std::string arithmetic_of(DataType type) {
  if (is_float(type) || type == DataType::i8) return std::string(name_of(type));
  return type == DataType::q4 ? "f32" : "i32";
}

Support support_by_type(const Device& device, const Case& what) {
  const std::string type = arithmetic_of(what.type);
  const std::string_view level = device.properties.text(SONDE_KEY_TYPE + type);
  if (level == "none") return unsupported("it has no " + type, Source::derived);
  if (level.empty()) return unsupported("it does not report " + type, Source::derived);
  if (device.is_software()) return {Level::emulated, "a software driver runs it on the CPU"};
  if (level == "storage" || level == "emulated")
    return {Level::emulated, "its " + type + " is " + std::string(level)};
  return {Level::native, "it has " + type};
}

// The level of a case that is known to run: native or emulated, whatever the types suggest.
Level running_level(const Device& device, const Case& what) {
  const bool emulated =
      device.is_software() ||
      (catalogued(what) != nullptr && support_by_type(device, what).level == Level::emulated);
  return emulated ? Level::emulated : Level::native;
}

std::optional<Level> declared_level(const Device& device, const Case& what) {
  const std::string key = SONDE_KEY_OPERATION + what.operation;
  const std::string_view for_type =
      device.properties.text(key + "." + std::string(name_of(what.type)));
  return find_named<Level>(level_names, for_type.empty() ? device.properties.text(key) : for_type);
}

// The timing's amount of work, in the unit that the operation's users count.
std::pair<double, std::string> amount_in(const Device& device, const Timing& timing,
                                         const Work& work) {
  const Case& what = timing.what;
  const Operation* operation = catalogued(what);
  if (operation == nullptr) {
    const std::string unit =
        described_operation(device, what.operation).value_or(OwnOperation{}).unit;
    return {unit.empty() ? 0 : timing.measurement.work, unit == "bytes" ? "B" : unit};
  }
  if (const double items = items_in(what); items > 0)
    return {items, std::string(operation->items.name)};
  return operation->unit == Unit::bytes ? std::pair(work.bytes, "B")
                                        : std::pair(work.operations, "op");
}

Support timed_support(const Device& device, const Timing& timing) {
  const Measurement& time = timing.measurement;
  const Level declared = declared_level(device, timing.what).value_or(Level::unsupported);
  Support support{
      .level = declared >= Level::emulated ? declared : running_level(device, timing.what),
      .reason = "a run verified it",
      .source = Source::measured,
      .verified = true,
      .seconds = time.value,
      .implementation = time.implementation,
      .disturbed = time.disturbed,
      .is_benchmark_kernel = is_benchmark_kernel(timing.what)};
  const Operation* operation = catalogued(timing.what);
  const Roofline roofline =
      operation != nullptr ? Roofline(device, *operation, timing.what.type) : Roofline();
  const Work work = work_of(timing.what);
  const double least = roofline.least_seconds(work.unavoidable());
  std::tie(support.low, support.high) =
      range_of(time.value, spread_of(time, device), time.disturbed, least);
  // A timing that beats a disturbed ceiling shows only that the ceiling is too low.
  if (roofline.is_known() && !(roofline.is_disturbed() && least > time.value))
    support.roofline_share = least / time.value;
  if (const auto [amount, unit] = amount_in(device, timing, work); amount > 0) {
    support.rate = amount / time.value;
    support.rate_unit = unit + "/s";
  }
  return support;
}

// Nothing is known of a plugin's own operation but what the plugin says.
Support own_support(const Device& device, const Operations& operations, const Case& what) {
  const auto own = described_operation(device, what.operation);
  if (own && !operations.offered && std::ranges::count(own->types, what.type) > 0)
    return {running_level(device, what), "its plugin describes it", Source::reported};
  return unsupported("its plugin does not offer it", Source::reported);
}

Support answer_for(const Device& device, const Operations& operations, const Case& what) {
  if (!device.unusable().empty())
    return unsupported(std::string(device.unusable()), Source::reported);
  if (const Timing* timing = fastest_timing(operations, what))
    return timed_support(device, *timing);
  for (const Refusal& refusal : operations.refusals) {
    if (!answers(refusal.what, what)) continue;
    // What Sonde could not build or load says nothing of the device.
    if (refusal.cause == Cause::compiler || refusal.cause == Cause::library)
      return {running_level(device, what), refusal.reason, Source::measured};
    return unsupported(refusal.reason, Source::measured);
  }
  if (std::string reason = unheeded_attributes(operations, what); !reason.empty())
    return unsupported(std::move(reason), Source::reported);
  if (const std::optional<Level> declared = declared_level(device, what))
    return {*declared, "its plugin declares so", Source::reported};
  if (is_offered(operations, what))
    return {running_level(device, what), "its plugin offers it", Source::reported};
  if (!what.implementation.empty())
    return unsupported("it has no implementation named " + what.implementation, Source::reported);
  if (catalogued(what) == nullptr) return own_support(device, operations, what);
  if (device.is_runtime())
    return unsupported("a runtime's route has only its own operations", Source::reported);
  if (device.kind() == Kind::accelerator)
    return unsupported("an accelerator supports only what it declares", Source::reported);

  Support by_type = support_by_type(device, what);
  if (by_type.level == Level::unsupported) return by_type;
  if (!operations.offered) return by_type;
  return {Level::estimated, "its plugin has no kernel for " + what.operation + " in " +
                                std::string(name_of(what.type))};
}

}  // namespace

Support support_of(const Device& device, const Operations& operations, const Case& given) {
  const Case what = stored_form(given);
  Support support = answer_for(device, operations, what);
  for (const auto& [run, time, calibration] : operations.timings) {
    if (answers(run, what))
      support.implementations.push_back(
          {run.implementation, time.value, is_benchmark_kernel(run), time.disturbed});
  }
  std::ranges::sort(support.implementations, {}, &Support::Run::seconds);
  return support;
}

std::string unheeded_attributes(const Operations& operations, const Case& what) {
  if (what.with.empty() || is_offered(operations, what)) return {};
  Case bare = what;
  bare.with.clear();
  if (!is_offered(operations, bare)) return {};
  bare.with = what.with;
  bare.with.erase(std::string(cold_attribute));
  return "its plugin runs " + what.operation + " only with the default attributes, and not with " +
         to_string(bare.with);
}

std::optional<Tier> Support::tier() const {
  if (!roofline_share) return std::nullopt;
  if (*roofline_share >= 0.7) return Tier::optimal;
  if (*roofline_share >= 0.35) return Tier::good;
  return *roofline_share >= 0.1 ? Tier::fair : Tier::poor;
}

std::string_view name_of(Level level) { return level_names.at(static_cast<std::size_t>(level)); }

std::string_view name_of(Tier tier) {
  return std::to_array<std::string_view>({"poor", "fair", "good", "optimal"})
      .at(static_cast<std::size_t>(tier));
}

std::vector<Case> default_cases() {
  std::vector<Case> cases;
  for (const std::string_view category : {"ml", "crypto", "zk", "fhe", "lattice", "dex"}) {
    for (const Operation& operation : operations()) {
      if (operation.category == category)
        cases.push_back(
            {std::string(operation.name), operation.types.front(), operation.default_shape});
    }
  }
  return cases;
}

}  // namespace sonde

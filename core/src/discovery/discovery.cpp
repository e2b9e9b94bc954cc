#include "discovery/discovery.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "discovery/datasheet_peaks.hpp"
#include "discovery/physical.hpp"
#include "discovery/plugin_search.hpp"
#include "discovery/prober.hpp"
#include "discovery/reconciling.hpp"
#include "model/chips.hpp"
#include "platform/clock.hpp"
#include "platform/system.hpp"
#include "store/capability_cache.hpp"
#include "store/maintenance.hpp"
#include "store/view_cache.hpp"

namespace sonde {
namespace {

constexpr const char* host_backend = "cpu";

bool is_gpu_in_host_memory(const Device& device) {
  return !device.runs_on_cpu() && shares_host_memory(device);
}

void shadow(PluginFile& file, const PluginFile& winner) {
  file.refusal = winner.path + " comes first";
  file.cause = Cause::shadowed_plugin;
}

// Runs before the answer is cached, so that a warm listing need not read the table.
void add_datasheet_peaks(std::vector<ProbedDevice>& devices) {
  if (std::ranges::none_of(devices, is_vendors_gpu, &ProbedDevice::properties)) return;
  const Datasheets sheets = shipped_datasheets();
  for (ProbedDevice& device : devices) {
    take_peaks_from(sheets, device.properties);
    guess_missing_peaks(sheets, device.properties);
  }
}

// Plugin files with the same name. A later one is tried only if the earlier ones are refused.
struct Namesakes {
  std::vector<const Candidate*> candidates;
  std::vector<PluginAnswer> answers = {};

  bool is_settled() const {
    return answers.size() == candidates.size() ||
           (!answers.empty() && answers.back().file.refusal.empty());
  }
};

class Surveyor {
 public:
  Surveyor(const Settings& settings, const std::string& view, bool refresh)
      : settings_(settings), views_(settings.cache_folder, view, settings.log), refresh_(refresh) {}

  // An answer for each candidate, in order.
  std::vector<PluginAnswer> survey(const std::vector<Candidate>& candidates) {
    std::map<std::string, Namesakes> by_stem;
    for (const Candidate& candidate : candidates)
      by_stem[candidate.stem].candidates.push_back(&candidate);
    std::vector<Namesakes*> unsettled;
    for (auto& [stem, namesakes] : by_stem) {
      settle(namesakes, &Surveyor::remembered);
      if (!namesakes.is_settled()) unsettled.push_back(&namesakes);
    }
    if (!unsettled.empty()) {
      machine_ = CapabilityCache(settings_.cache_folder, settings_.system_cache, settings_.log)
                     .this_machine();
      platform::run_in_parallel(unsettled.size(),
                                [&](std::size_t i) { settle(*unsettled[i], &Surveyor::probed); });
      prune_cache(settings_.cache_folder);
    }

    std::vector<PluginAnswer> answers(candidates.size());
    for (auto& [stem, namesakes] : by_stem) {
      const auto position_of = [&, &group = namesakes.candidates](std::size_t i) {
        return static_cast<std::size_t>(group[i] - candidates.data());
      };
      for (std::size_t i = 0; i < namesakes.candidates.size(); ++i) {
        const Candidate& candidate = *namesakes.candidates[i];
        PluginAnswer& answer = answers[position_of(i)];
        if (i < namesakes.answers.size()) {
          answer = std::move(namesakes.answers[i]);
        } else {
          const PluginFile& winner = answers[position_of(namesakes.answers.size() - 1)].file;
          answer.file.name = winner.name;
          shadow(answer.file, winner);
        }
        answer.file.path = clean_text(candidate.source.path.c_str());
        if (answer.file.name.empty()) answer.file.name = stem;
      }
    }
    return answers;
  }

 private:
  void settle(Namesakes& namesakes,
              std::optional<PluginAnswer> (Surveyor::*find)(const Candidate&) const) const {
    while (!namesakes.is_settled()) {
      std::optional<PluginAnswer> answer =
          (this->*find)(*namesakes.candidates[namesakes.answers.size()]);
      if (!answer) return;
      namesakes.answers.push_back(std::move(*answer));
    }
  }

  static std::string identity_of(const Candidate& candidate) {
    return candidate.source.path + "\n" + candidate.stamp;
  }

  std::optional<PluginAnswer> remembered(const Candidate& candidate) const {
    if (!candidate.refusal.empty())
      return PluginAnswer{{"", "", "", candidate.refusal, Cause::bad_plugin}};
    if (refresh_ || candidate.source.entry != nullptr) return std::nullopt;
    std::optional<PluginAnswer> answer = views_.find(identity_of(candidate));
    // A failure that another process cached while this one waited is as fresh as a new probe.
    const bool lapsed =
        answer && answer->expires != 0 &&
        (answer->expires < started_ || answer->expires > platform::unix_seconds() + 61);
    const bool has_longer =
        answer && answer->missed_deadline != 0 && answer->missed_deadline < settings_.timeout();
    return lapsed || has_longer ? std::nullopt : std::move(answer);
  }

  std::optional<PluginAnswer> probed(const Candidate& candidate) const {
    if (!candidate.refusal.empty()) return remembered(candidate);
    const bool shared = candidate.source.entry == nullptr;
    // The ranks of a job start together. The lock lets one of them probe for all.
    const platform::FileLock lock(
        shared && !refresh_ ? views_.lock_path(identity_of(candidate)) : "",
        settings_.timeout() + 1, [this] { settings_.stop_if_cancelled(); });
    if (std::optional<PluginAnswer> answer = remembered(candidate)) return answer;
    PluginAnswer answer =
        is_library(candidate)
            ? PluginAnswer{{"", "", "", "it is a library: it has no sonde_plugin_entry",
                            Cause::not_a_plugin}}
            : probe_plugin(settings_, candidate.source);
    answer.machine = machine_;
    add_datasheet_peaks(answer.probe.devices);
    const bool complete = !answer.file.refusal.empty() || is_wanted(settings_, answer.file.name);
    if (shared && complete) views_.store(identity_of(candidate), answer);
    return answer;
  }

  const Settings& settings_;
  ViewCache views_;
  bool refresh_;
  double started_ = platform::unix_seconds();
  std::string machine_;
};

void add_devices(Inventory& inventory, const CapabilityCache& cache,
                 const CapabilityCache::Listing& files, const PluginSource& source,
                 PluginAnswer& answer) {
  std::vector<ProbedDevice>& devices = answer.probe.devices;
  // The plugin's numbers are used only if they tell its devices apart.
  std::set<int> ordinals;
  const bool numbered = std::ranges::all_of(devices, [&](const ProbedDevice& probed) {
    return probed.ordinal >= 0 && ordinals.insert(probed.ordinal).second;
  });
  if (numbered) std::ranges::sort(devices, {}, &ProbedDevice::ordinal);
  const std::string variant = CapabilityCache::variant_for(answer.probe.dependencies);
  int count = 0;
  for (ProbedDevice& probed : devices) {
    Device& device = inventory.machine.devices.emplace_back();
    device.backend = answer.file.name;
    device.ordinal = numbered ? probed.ordinal : count++;
    device.key = device.backend + "/" + probed.key;
    device.properties = std::move(probed.properties);
    const std::vector<Part>& parts = answer.probe.parts;
    inventory.routes.push_back(
        {source, probed.part < parts.size() ? parts[probed.part] : Part{}, probed.key,
         CapabilityCache::entry_for(answer.machine, answer.file.version, device) + variant,
         answer.kept_in});
    cache.load(inventory.routes.back().entry, device, &files);
  }
}

}  // namespace

bool Inventory::still_holds() const {
  return view == platform::describe_view() &&
         std::ranges::all_of(dependencies, [](const Dependency& dependency) {
           return platform::dependency_state(dependency.kind, dependency.name) == dependency.state;
         });
}

Inventory discover(const Settings& settings, bool refresh) {
  const std::vector<Candidate> candidates = find_plugins(settings);
  const std::string view = platform::describe_view();
  std::vector<PluginAnswer> answers = Surveyor(settings, view, refresh).survey(candidates);

  Inventory inventory;
  inventory.view = view;
  Machine& machine = inventory.machine;
  machine.host = platform::host_name();
  machine.taken_at = unix_now();
  std::map<std::string, std::size_t> winners;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    PluginFile& file = answers[i].file;
    if (file.refusal.empty() && !winners.try_emplace(file.name, i).second) {
      shadow(file, answers[winners[file.name]].file);
    }
    machine.plugins.push_back(file);
  }
  // A backend counts as failed if all its plugin files were refused.
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const PluginFile& file = answers[i].file;
    if (file.cause != Cause::not_a_plugin && winners.try_emplace(file.name, i).second)
      answers[i].probe.problems = {{file.path + ": " + file.refusal, file.cause, file.path}};
  }
  const CapabilityCache cache(settings.cache_folder, settings.system_cache, settings.log);
  std::map<std::string_view, CapabilityCache::Listing> listings;  // By machine.
  for (const auto& [name, i] : winners) {
    if (!is_wanted(settings, name)) continue;
    machine.backends.push_back({name, answers[i].state, std::move(answers[i].probe.problems)});
    if (!answers[i].probe.devices.empty()) {
      const auto [files, is_new] = listings.try_emplace(answers[i].machine);
      if (is_new) files->second = cache.files_of(answers[i].machine);
      add_devices(inventory, cache, files->second, candidates[i].source, answers[i]);
    }
    std::ranges::move(answers[i].probe.dependencies, std::back_inserter(inventory.dependencies));
  }
  match_physical_devices(machine.devices);
  if (!is_wanted(settings, host_backend) && host_of(machine) == nullptr &&
      std::ranges::any_of(machine.devices, is_gpu_in_host_memory)) {
    Settings only_host = settings;
    only_host.backends = {host_backend};
    inventory.host_inventory = std::make_shared<Inventory>(discover(only_host, refresh));
  }
  reconcile(machine, host_of(inventory.with_host().machine));
  return inventory;
}

}  // namespace sonde

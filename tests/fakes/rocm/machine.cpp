#include "machine.hpp"

#include <cstring>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "../common/scripted.hpp"

namespace sonde::fake {
namespace {

using Figures = std::map<std::string, std::uint64_t>;

[[gnu::constructor]] void on_load() {
  log("loaded libamdhip64");
  misbehave("load");
}

Figures figures_in(const std::string& folder) {
  Figures figures;
  std::ifstream file(folder + "/properties");
  for (std::string name, value; file >> name >> value;) figures[name] = std::stoull(value);
  return figures;
}

std::vector<Gpu> open_gpus() {
  const std::string root = setting("root").value_or(std::getenv("SONDE_SYSROOT"));
  const auto can_open = [&](const std::string& file) {
    return access((root + file).c_str(), R_OK | W_OK) == 0;
  };
  std::vector<Gpu> all;
  for (int number = 0, installed = 0; can_open("/dev/kfd"); ++number) {
    const std::string folder = root + "/sys/class/kfd/kfd/topology/nodes/" + std::to_string(number);
    if (!std::filesystem::exists(folder)) break;
    Gpu gpu;
    gpu.figures = figures_in(folder);
    if (gpu.figures["simd_count"] == 0) continue;
    gpu.installed = installed++;
    gpu.figures.merge(figures_in(folder + "/mem_banks/0"));
    for (std::uint64_t i = 0; i < gpu.figures["caches_count"]; ++i) {
      Figures cache = figures_in(folder + "/caches/" + std::to_string(i));
      if (cache["level"] == 2) gpu.figures["l2_kibibytes"] = cache["size"];
    }
    if (can_open("/dev/dri/renderD" + std::to_string(gpu.figures["drm_render_minor"])) &&
        !setting("unsupported", &gpu))
      all.push_back(gpu);
  }
  return all;
}

std::vector<int> named_by(const std::vector<Gpu>& all, const std::string& start, bool any_case) {
  std::vector<int> found;
  for (int i = 0; i < std::ssize(all); ++i) {
    const std::string name = "GPU-" + all[i].unique_id();
    if ((any_case ? strncasecmp : strncmp)(name.c_str(), start.c_str(), start.size()) == 0)
      found.push_back(i);
  }
  return found;
}

// After ROCr's RvdFilter.
std::vector<Gpu> masked_by_rocr(const std::vector<Gpu>& all, const char* mask) {
  if (mask == nullptr) return all;
  std::vector<Gpu> left;
  std::set<int> seen;
  std::istringstream list(mask);
  for (std::string word; std::getline(list, word, ',');) {
    std::istringstream(word) >> word;
    int index = -1;
    std::istringstream number(word);
    if (!(number >> std::setbase(0) >> index) || !number.eof()) {
      const std::vector<int> found = named_by(all, word, true);
      index = word.size() > 4 && found.size() == 1 ? found[0] : -1;
    }
    if (index < 0 || index >= std::ssize(all) || !seen.insert(index).second) break;
    left.push_back(all[index]);
  }
  return left;
}

// After CLR's Device::init.
std::vector<Gpu> masked_by_hip(const std::vector<Gpu>& all, const char* mask) {
  if (mask == nullptr) return all;
  std::string text = mask;
  if (text.starts_with('"')) std::istringstream(mask) >> std::quoted(text);
  std::vector<Gpu> left;
  std::set<int> seen;
  std::istringstream list(text);
  for (std::string word; std::getline(list, word, ',');) {
    const std::vector<int> found = named_by(all, word, false);
    if (word.starts_with("GPU-") && !found.empty()) word = std::to_string(found[0]);
    int index = -1;
    std::istringstream(word) >> index;
    if (index < 0 || index >= std::ssize(all) || word != std::to_string(index)) break;
    if (seen.insert(index).second) left.push_back(all[index]);
  }
  return left;
}

std::string text_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace

std::string Gpu::processor() const {
  if (const auto chosen = setting("target", this)) return *chosen;
  const auto version = figures.find("gfx_target_version");
  if (version == figures.end()) return "gfx900";
  std::ostringstream name;
  name << "gfx" << version->second / 10000 << std::hex << version->second / 100 % 100
       << version->second % 100;
  return name.str();
}

std::string Gpu::target() const {
  const std::string name = processor();
  if (std::set<std::string>{"gfx906", "gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx950"}
          .contains(name))
    return name + ":sramecc+:xnack-";
  return name.starts_with("gfx9") || name.starts_with("gfx101") ? name + ":xnack-" : name;
}

std::string Gpu::unique_id() const {
  if (figures.at("unique_id") == 0) return "XX";
  std::ostringstream text;
  text << std::hex << std::setw(16) << std::setfill('0') << figures.at("unique_id");
  return text.str();
}

bool Gpu::owns(const void* address, std::size_t bytes) const {
  const auto* start = static_cast<const char*>(address);
  const auto after = allocations.upper_bound(start);
  if (after == allocations.begin()) return false;
  const auto& [first, size] = *std::prev(after);
  return start + bytes <= first + size;
}

std::vector<Gpu>& gpus() {
  static std::vector<Gpu> shown = [] {
    const char* own = std::getenv("HIP_VISIBLE_DEVICES");
    return masked_by_hip(masked_by_rocr(open_gpus(), std::getenv("ROCR_VISIBLE_DEVICES")),
                         own != nullptr ? own : std::getenv("CUDA_VISIBLE_DEVICES"));
  }();
  return shown;
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

int& live_handles() {
  static int count = 0;
  return count;
}

std::optional<std::string> setting(const std::string& name, const Gpu* gpu) {
  static const auto all = read_settings("FAKE_HIP_SETTINGS");
  auto found = gpu != nullptr ? all.find(std::to_string(gpu->installed) + "/" + name) : all.end();
  if (found == all.end()) found = all.find(name);
  if (found == all.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

void log(const std::string& event) { append_to_log("FAKE_HIP_LOG", event); }

hipError_t breach(const std::string& rule, hipError_t result) {
  log("breach: " + rule);
  return result;
}

unsigned misbehave(const std::string& function, const Gpu* gpu) {
  const auto how = setting("fault." + function, gpu);
  return how ? act_out(*how) : 0;
}

hipError_t enter(int device, std::source_location where) {
  if (device < 0 || device >= std::ssize(gpus()))
    return breach("no such device", hipErrorInvalidDevice);
  FAKE_TRY(gpus()[device].lost);
  return static_cast<hipError_t>(misbehave(function_at(where), &gpus()[device]));
}

Compiled compile(const std::string& source, const std::string& target, const std::string& options) {
  const std::string stem = std::getenv("FAKE_HIP_LOG") + std::to_string(getpid());
  std::ofstream(stem + ".hip") << source;
  const std::string command =
      FAKE_HIP_CLANG
      " -x hip --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib --offload-arch=" +
      setting("compiles_as").value_or(target) + " " + options + " '" + stem + ".hip' -o '" + stem +
      ".out' 2>'" + stem + ".err'";
  const bool compiled = std::system(command.c_str()) == 0;
  return {compiled ? text_of(stem + ".out") : "", text_of(stem + ".err")};
}

}  // namespace sonde::fake

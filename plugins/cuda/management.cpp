#include "management.hpp"

#include <array>
#include <cstdlib>
#include <sonde/probing.hpp>

namespace sonde::cuda {
namespace {

// "MIG 1g.10gb", from the end of a partition's name.
std::string profile_of(const Managed& managed) {
  std::array<char, 96> text{};
  managed.nvml.nvmlDeviceGetName(managed.device, text.data(), text.size());
  const std::string name = plugin::bounded_text(text);
  const std::size_t start = name.rfind("MIG");
  return start == std::string::npos ? "MIG" : name.substr(start);
}

}  // namespace

Nvml::Nvml() {
  const nvmlReturn_t result = nvmlInit_v2();
  if (result == NVML_SUCCESS) return;
  std::string reason = "NVML does not start (error " + std::to_string(result) + ")";
  if (result == NVML_ERROR_LIB_RM_VERSION_MISMATCH) {
    reason +=
        ": version mismatch between its library and the kernel module: reboot, or reload the "
        "nvidia module";
  }
  throw PluginError(SONDE_FAILED, reason);
}

std::optional<std::string> Nvml::driver_version() const {
  std::array<char, 80> text{};
  if (nvmlSystemGetDriverVersion(text.data(), text.size()) != NVML_SUCCESS) return std::nullopt;
  return plugin::bounded_text(text);
}

std::unique_ptr<Nvml> start_nvml(std::string& problem) {
  try {
    return std::make_unique<Nvml>();
  } catch (const PluginError& error) {
    if (error.status() != SONDE_ABSENT) problem = error.what();
    return nullptr;
  }
}

std::optional<Managed> find_managed(const Nvml* nvml, const Identity& identity) {
  if (nvml == nullptr) return std::nullopt;
  const auto by_uuid = [&](const char* prefix) {
    return ask<nvmlDevice_t>(nvml->nvmlDeviceGetHandleByUUID, (prefix + identity.uuid).c_str());
  };
  std::optional<nvmlDevice_t> device;
  if (identity.uuid.empty()) {
    device =
        ask<nvmlDevice_t>(nvml->nvmlDeviceGetHandleByPciBusId_v2, identity.pci_address.c_str());
  } else {
    device = by_uuid("GPU-");
    if (!device) device = by_uuid("MIG-");
  }
  if (!device) return std::nullopt;
  const auto board = ask<nvmlDevice_t>(nvml->nvmlDeviceGetDeviceHandleFromMigDeviceHandle, *device);
  return Managed{*nvml, *device, board.value_or(*device)};
}

std::string share_of(const std::optional<Managed>& managed) {
  std::string share;
  const auto add = [&](const std::string& limit) { share += share.empty() ? limit : ", " + limit; };
  if (managed) {
    if (managed->is_partition()) add(profile_of(*managed));
    const auto limit = ask<unsigned>(managed->nvml.nvmlDeviceGetEnforcedPowerLimit, managed->board);
    if (limit) add("power limit " + std::to_string(*limit / 1000) + " W");
  }
  if (const char* percent = std::getenv(mps_share_variable)) {
    add(std::string("MPS threads ") + percent + "%");
  }
  return share;
}

}  // namespace sonde::cuda

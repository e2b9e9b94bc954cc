// Puts a fake NVIDIA driver on a sandbox's library path. It plays the H100 of h100.json.
//
// A setting replaces an answer of that file, named by its path without an attribute's number:
// "cuDeviceGetName", "cuDeviceGetAttribute.L2_CACHE_SIZE", "nvml.nvmlDeviceGetMemoryInfo.free".
// An empty value makes it unsupported, and "1/" before a name sets it for the second card alone.
// There are also:
//   cards             how many; those after the first get their own UUID and address
//   partition         the card is a MIG partition
//   other_processes   how many have a context on it
//   peer_access       cards reach one another; with nvlinks, through a switch by so many links
//   slowdown          multiplies the time of every kernel
//   fault.FUNCTION    an error code, or crash, hang, sleep, exit0, exit1, abort, throw or chatter.
//                     fault.load acts as libcuda is loaded, and fault.machine_code on each cubin.
//   skip_kernel       the kernel whose launches succeed without computing
#pragma once

#include <map>
#include <string>

#include "support/sandbox.hpp"

namespace sonde::test {

class FakeCuda {
 public:
  using Settings = std::map<std::string, std::string>;

  explicit FakeCuda(Sandbox& sandbox, const Settings& settings = {}) : sandbox_(sandbox) {
    std::string& library_path = sandbox.environment["LD_LIBRARY_PATH"];
    library_path = library_path.empty() ? folder : folder + (":" + library_path);
    sandbox.environment["FAKE_CUDA_SETTINGS"] = sandbox.path() / "fake-cuda.settings";
    sandbox.environment["FAKE_CUDA_LOG"] = sandbox.path() / "fake-cuda.log";
    set(settings);
  }

  // For processes that start afterwards.
  void set(const Settings& changes) {
    for (const auto& [name, value] : changes) settings_[name] = value;
    std::string text;
    for (const auto& [name, value] : settings_) {
      text.append(name).append("=").append(value).push_back('\0');
    }
    sandbox_.write("fake-cuda.settings", text);
  }

  // A card that the host can play in a moment.
  void shrink() {
    set({{"cuDeviceTotalMem_v2", "33554432"},
         {"nvml.nvmlDeviceGetMemoryInfo.total", "33554432"},
         {"nvml.nvmlDeviceGetMemoryInfo.free", "33554432"},
         {"cuDeviceGetAttribute.MULTIPROCESSOR_COUNT", "1"},
         {"cuDeviceGetAttribute.MAX_THREADS_PER_MULTIPROCESSOR", "256"},
         {"cuDeviceGetAttribute.L2_CACHE_SIZE", "1048576"}});
  }

  // What has happened since the last call, a line each: "loaded libcuda", "cuInit",
  // "context 0 created", "module sm_90 machine code", "graph of 8".
  std::string take_log() const {
    std::string text = read_file(sandbox_.path() / "fake-cuda.log");
    sandbox_.write("fake-cuda.log", "");
    return text;
  }

  static constexpr const char* folder = SONDE_FAKE_CUDA_DIR;

 private:
  Sandbox& sandbox_;
  Settings settings_;
};

}  // namespace sonde::test

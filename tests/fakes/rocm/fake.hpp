// Puts a fake HIP runtime on a sandbox's library path. As the real one does, it finds its cards in
// the KFD topology and opens their nodes in /dev: here, under the sandbox's SONDE_SYSROOT.
//
// Settings; "1/" before a name sets it for the second card of the topology alone:
//   name, target      what HIP calls the card, and its processor if not the topology's
//   attribute.N       the answer for that hipDeviceAttribute_t, or "none"
//   free_bytes        what hipMemGetInfo says
//   root              where the machine is, if Sonde is not to see it
//   unsupported       the runtime passes over the card
//   compiles_as       a processor that clang knows, to stand in for one that it does not
//   no_algorithm      hipBLASLt finds none
//   slowdown          multiplies the time of every kernel
//   skip_kernel       the kernel whose launches succeed without computing
//   fault.FUNCTION    as act_out takes it. fault.load acts as the library is loaded, and
//                     fault.embedded on each code object that hipRTC did not make.
//
// Its log has lines such as "hipInit", "stream on 0", "module gfx942", "hiprtc gfx1153",
// "graph of 8", and "breach: ..." for a broken rule of the API.
#pragma once

#include "fakes/common/script.hpp"

namespace sonde::test {

// By default, an MI300X.
struct AmdCard {
  int gfx_target_version = 90402;
  int compute_units = 304;
  int mhz = 2100;
  std::uint64_t memory_bytes = 206141652992;
  int bus_bits = 8192;
  int memory_mhz = 1300;
  int l3_kibibytes = 262144;
  std::optional<std::uint64_t> unique_id = {};  // By default, 0xa0 and so on.
  std::optional<int> location_id = {};          // By default, bus 0x10 and so on.
};

class FakeRocm : public DriverScript {
 public:
  explicit FakeRocm(Sandbox& sandbox)
      : DriverScript(sandbox, "FAKE_HIP", folder(7), {}), sandbox_(sandbox) {
    sandbox.environment.try_emplace("SONDE_SYSROOT", sandbox.path() / "root");
    root_ = sandbox.environment["SONDE_SYSROOT"];
  }

  static std::string folder(int hip_major) {
    return SONDE_FAKE_ROCM_DIR "/" + std::to_string(hip_major);
  }
  // A card that the host can play in a moment.
  static AmdCard small(int gfx_target_version = 90402) {
    return {.gfx_target_version = gfx_target_version,
            .compute_units = 2,
            .memory_bytes = 32 << 20,
            .l3_kibibytes = 2048};
  }

  const std::filesystem::path& root() const { return root_; }
  void write(const std::string& path, const std::string& text) const {
    sandbox_.write(root_.string() + path, text);
  }

  // Node 0 is the processor.
  void add(const AmdCard& card) {
    write("/dev/kfd", "");
    write("/dev/dri/renderD" + std::to_string(128 + cards_), "");
    describe(0, "", {{"cpu_cores_count", 16}, {"simd_count", 0}});
    put(cards_++, card);
    add_link(cards_, 0, 2, 64000);
  }

  // Replaces a card that was added.
  void put(int index, const AmdCard& card) {
    const bool is_rdna = card.gfx_target_version >= 100000;
    const int simds = is_rdna ? 2 : 4;
    const int node = index + 1;
    describe(node, "",
             {{"simd_count", card.compute_units * simds},
              {"simd_per_cu", simds},
              {"max_waves_per_simd", is_rdna ? 16 : 8},
              {"wave_front_size", is_rdna ? 32 : 64},
              {"lds_size_in_kb", 64},
              {"caches_count", 3},
              {"gfx_target_version", card.gfx_target_version},
              {"device_id", 0x74A1},
              {"location_id", card.location_id.value_or((0x10 + index) << 8)},
              {"drm_render_minor", 128 + index},
              {"unique_id", card.unique_id.value_or(0xA0 + index)},
              {"max_engine_clk_fcompute", card.mhz}});
    describe(node, "/mem_banks/0",
             {{"heap_type", 1},
              {"size_in_bytes", card.memory_bytes},
              {"width", card.bus_bits},
              {"mem_clk_max", card.memory_mhz}});
    describe(node, "/caches/0", {{"level", 1}, {"size", 32}});
    describe(node, "/caches/1", {{"level", 2}, {"size", std::min(4096, card.l3_kibibytes / 2)}});
    describe(node, "/caches/2", {{"level", 3}, {"size", card.l3_kibibytes}});
    write(nodes + std::to_string(node) + "/gpu_id", std::to_string(1000 + index));
    write("/sys/class/kfd/kfd/topology/generation_id", std::string(++changes_, '1'));
  }

  // Type 2 is PCIe and 11 is xGMI.
  void add_link(int from_node, int to_node, int type, int megabytes_per_second) const {
    describe(from_node, "/io_links/" + std::to_string(to_node),
             {{"type", type}, {"node_to", to_node}, {"max_bandwidth", megabytes_per_second}});
  }

 private:
  static constexpr const char* nodes = "/sys/class/kfd/kfd/topology/nodes/";

  void describe(int node, const std::string& part,
                const std::map<std::string, std::uint64_t>& figures) const {
    std::string text;
    for (const auto& [name, value] : figures) text += name + " " + std::to_string(value) + "\n";
    write(nodes + std::to_string(node) + part + "/properties", text);
  }

  Sandbox& sandbox_;
  std::filesystem::path root_;
  int cards_ = 0;
  int changes_ = 0;
};

}  // namespace sonde::test

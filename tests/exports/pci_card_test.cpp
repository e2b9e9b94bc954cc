// What report_pci_address adds for schedulers: a card's device file and its nearest cores.
#include <gtest/gtest.h>

#include <cstdlib>
#include <sonde/probing.hpp>
#include <sstream>

#include "support/sandbox.hpp"

namespace sonde::test {
namespace {

class PciCardFacts : public testing::Test {
 protected:
  using Texts = std::map<std::string, std::string>;

  void TearDown() override { unsetenv("SONDE_SYSROOT"); }

  std::string reported(const char* key) const {
    setenv("SONDE_SYSROOT", (sandbox.path() / tree).c_str(), 1);
    Texts texts;
    const sonde_host host{};
    sonde_report sink{};
    sink.context = &texts;
    sink.text = [](void* into, const char* name, const char* text, std::int32_t) {
      (*static_cast<Texts*>(into))[name] = text;
    };
    sink.depends = [](void*, std::int32_t, const char*) {};
    plugin::Report report(host, sink);
    plugin::report_pci_address(report, "0000:fe:00.0");
    return texts[key];
  }

  std::string in_card(const std::string& name, const std::string& content = "") const {
    return sandbox.write(tree + "/sys/bus/pci/devices/0000:fe:00.0/" + name, content);
  }
  std::string cores_near(const std::string& cpus) const {
    in_card("local_cpulist", cpus + "\n");
    return reported(SONDE_KEY_NEAREST_CORES);
  }
  void add_cpu(int number, const std::string& package, const std::string& core) const {
    const std::string folder = tree + "/sys/devices/system/cpu/cpu" + std::to_string(number);
    sandbox.write(folder + "/topology/core_siblings_list", package);
    sandbox.write(folder + "/topology/thread_siblings_list", core);
  }

  Sandbox sandbox;
  std::string tree = "tree";
};

TEST_F(PciCardFacts, TheFileIsTheRenderNodeAndNotTheDisplays) {
  in_card("accel/accel3/dev");
  EXPECT_EQ(reported(SONDE_KEY_DEVICE_FILE), "/dev/accel/accel3");
  in_card("drm/card1/dev");
  in_card("drm/controlD65/dev");
  in_card("drm/renderD129/dev");
  EXPECT_EQ(reported(SONDE_KEY_DEVICE_FILE), "/dev/dri/renderD129");
}

TEST_F(PciCardFacts, NoNodeOrSeveralLeaveTheFileUnknown) {
  EXPECT_EQ(reported(SONDE_KEY_DEVICE_FILE), "");
  in_card("drm/renderD128/dev");
  in_card("drm/renderD129/dev");
  EXPECT_EQ(reported(SONDE_KEY_DEVICE_FILE), "");
}

TEST_F(PciCardFacts, NvidiasFileIsItsMinorAndNeverItsRenderNode) {
  const std::filesystem::path node = in_card("drm/renderD128");
  std::filesystem::create_symlink("../../drivers/nvidia", node.parent_path() / "../driver");
  EXPECT_EQ(reported(SONDE_KEY_DEVICE_FILE), "");
  const std::string information = "tree/proc/driver/nvidia/gpus/0000:fe:00.0/information";
  sandbox.write(information, "Model: \t\t NVIDIA L4\nDevice Minor: \t 12\nGPU Excluded:\t No\n");
  EXPECT_EQ(reported(SONDE_KEY_DEVICE_FILE), "/dev/nvidia12");
  sandbox.write(information, "Device Minor: \t ??\n");
  EXPECT_EQ(reported(SONDE_KEY_DEVICE_FILE), "");
}

TEST_F(PciCardFacts, CoresAreCountedByPackageWhateverTheCpusNumbers) {
  sandbox.write("tree/sys/devices/system/cpu/online", "0-7\n");
  for (int cpu = 0; cpu < 8; ++cpu) {
    add_cpu(cpu, cpu % 2 == 0 ? "0,2,4,6" : "1,3,5,7",
            std::to_string(cpu % 4) + "," + std::to_string(cpu % 4 + 4));
  }
  EXPECT_EQ(cores_near("0,2,4,6"), "0-1");
  EXPECT_EQ(cores_near("3,7"), "2-3");  // One NUMA node of the package.
  for (const char* cpus : {"0-7", "", "9", "3-1", "1-99999999999", "x"})
    EXPECT_EQ(cores_near(cpus), "") << cpus;
}

TEST_F(PciCardFacts, UnlikeOrContradictoryPackagesLeaveTheCoresUnknown) {
  sandbox.write("tree/sys/devices/system/cpu/online", "0-2\n");
  add_cpu(0, "0-1", "0");
  add_cpu(1, "0-1", "1");
  add_cpu(2, "2", "2");
  EXPECT_EQ(cores_near("2"), "");
  add_cpu(2, "1-2", "2");
  EXPECT_EQ(cores_near("2"), "");
}

// From hwloc's own listing: for each package, its last CPU and the range of its cores.
std::vector<std::pair<std::string, std::string>> packages_in(const std::string& listing) {
  std::vector<std::pair<std::string, std::string>> packages;
  std::istringstream words(listing);
  std::string first;
  for (std::string word, before, earlier; words >> word; earlier = before, before = word) {
    if (word.starts_with("L#") && before == "Package") {
      packages.emplace_back();
      first.clear();
    } else if (word.starts_with("L#") && before == "Core") {
      if (first.empty()) first = word.substr(2);
      packages.back().second = first + "-" + word.substr(2);
    } else if (word.starts_with("(P#") && earlier == "PU") {
      packages.back().first = std::to_string(std::stoi(word.substr(3)));
    }
  }
  return packages;
}

TEST_F(PciCardFacts, CoresAreNumberedAsHwlocDoesOnRecordedMachines) {
  const auto folder = recorded("recorded/cpu/linux");
  if (!folder) GTEST_SKIP() << "needs the recorded machines";
  for (const char* machine : {"8em64t-2s2ca2c", "memorysidecaches", "48amd64-4pa2n6c-sparse",
                              "128arm-2pa2n8cluster4co"}) {
    tree = machine;
    sandbox.run({"tar", "xf", *folder / (tree + ".tar.bz2"), "-C", sandbox.path(), "--wildcards",
                 "*/cpu/online", "*_siblings_list"});
    const auto packages = packages_in(read_file(*folder / (tree + ".console")));
    EXPECT_GE(packages.size(), 2U) << machine;
    for (const auto& [cpu, cores] : packages) EXPECT_EQ(cores_near(cpu), cores) << machine;
  }
}

}  // namespace
}  // namespace sonde::test

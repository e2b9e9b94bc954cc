// Finding drivers, and surviving bad ones.
#include <set>

#include "fixture.hpp"

namespace sonde::test {
namespace {

using testing::HasSubstr;

struct DriverFault {
  const char* where;
  const char* what;
};
void PrintTo(const DriverFault& fault, std::ostream* out) {
  *out << fault.where << '_' << fault.what;
}

using VulkanBadDriver = VulkanWith<DriverFault>;

TEST_P(VulkanBadDriver, IsNamedAndHidesNoOther) {
  const auto [where, what] = GetParam();
  add_lavapipe();
  const std::string manifest = add_fake_vulkan(
      sandbox, "bad", std::string("fault.") + where + " = " + what + "\n" + vulkan_h100());

  const auto answer = sandbox.json({"list", "--timeout", what == std::string("hang") ? "4" : "60"});

  ASSERT_EQ(answer.at("devices").as_array().size(), 1);
  EXPECT_EQ(device_in(answer, "vulkan:0").at("software"), true);
  EXPECT_THAT(problems_in(answer), HasSubstr(manifest));
}

INSTANTIATE_TEST_SUITE_P(Faults, VulkanBadDriver,
                         testing::ValuesIn(std::vector<DriverFault>{{"load", "crash"},
                                                                    {"instance", "crash"},
                                                                    {"devices", "crash"},
                                                                    {"instance", "hang"},
                                                                    {"load", "exit"},
                                                                    {"devices", "exit"},
                                                                    {"instance", "abort"},
                                                                    {"instance", "throw"},
                                                                    {"instance", "-1"},
                                                                    {"devices", "-1"}}));

TEST_F(Vulkan, SlowAndNoisyDriversAreStillListed) {
  add_lavapipe();
  add_fake_vulkan(sandbox, "fake",
                  "fault.load = chatter\nfault.instance = sleep\n" + vulkan_h100());
  const auto answer = sandbox.json({"list"});
  EXPECT_EQ(answer.at("devices").as_array().size(), 2);
  EXPECT_EQ(problems_in(answer), "[]");
}

TEST_F(Vulkan, OddNamesStayText) {
  EXPECT_THAT(serialize(replay(vulkan_h100("deviceName = a \"card\" \xFF")).at("name")),
              HasSubstr("a \\\"card\\\""));
  EXPECT_EQ(replay(vulkan_h100("deviceName = " + std::string(300, 'x'))).at("name").as_string(),
            std::string(256, 'x'));
}

TEST_F(Vulkan, OneFailingDeviceLeavesItsNeighbours) {
  add_fake_vulkan(sandbox, "fake",
                  vulkan_h100("pciBus = 1") +
                      vulkan_h100("pciBus = 2\ndeviceName = Broken\nfault.extensions = -1") +
                      vulkan_h100("pciBus = 3"));
  const auto answer = sandbox.json({"list"});
  EXPECT_EQ(answer.at("devices").as_array().size(), 2);
  EXPECT_THAT(problems_in(answer), HasSubstr("Broken"));
}

TEST_F(Vulkan, ADriverRegisteredTwiceIsOneDevice) {
  add_lavapipe();
  add_vulkan_driver(sandbox, "again", lavapipe_library);
  EXPECT_EQ(devices().size(), 1);
}

TEST_F(Vulkan, NoDriverOrNoDeviceIsAbsence) {
  sandbox.environment["VK_DRIVER_FILES"] = sandbox.path();
  EXPECT_EQ(backend_in(sandbox.json({"list"}), "vulkan").at("state"), "absent");
  add_fake_vulkan(sandbox, "empty", "");
  add_vulkan_driver(sandbox, "uninstalled", "/no/such/library.so");
  EXPECT_EQ(backend_in(sandbox.json({"list"}), "vulkan").at("state"), "absent");
}

TEST_F(Vulkan, DamagedFilesAreNamedAndOtherArchitecturesAreNot) {
  add_lavapipe();
  sandbox.write("vulkan-drivers/damaged.json", "{\"ICD\": ");
  add_vulkan_driver(sandbox, "text", sandbox.write("text.so", std::string(100, 't')));
  std::string narrow = read_file(SONDE_FAKE_VULKAN);
  narrow[4] = 1;  // ELFCLASS32
  add_vulkan_driver(sandbox, "i686", sandbox.write("i686.so", narrow));

  const auto answer = sandbox.json({"list"});

  EXPECT_EQ(answer.at("devices").as_array().size(), 1);
  EXPECT_THAT(problems_in(answer), testing::AllOf(HasSubstr("damaged.json"), HasSubstr("text.json"),
                                                  testing::Not(HasSubstr("i686"))));
}

TEST_F(Vulkan, ACrashingImplicitLayerHidesNothing) {
  add_fake_vulkan(sandbox, "layer", "fault.load = crash");
  std::filesystem::remove(sandbox.path() / "vulkan-drivers/layer.json");
  add_lavapipe();
  sandbox.write(".config/vulkan/implicit_layer.d/bad.json",
                R"({"file_format_version": "1.0.0", "layer": {"name": "VK_LAYER_TEST_bad",
                    "type": "GLOBAL", "api_version": "1.3.0", "implementation_version": "1",
                    "description": "", "disable_environment": {"NO_BAD": "1"}, "library_path": ")" +
                    (sandbox.path() / "libvulkan_layer.so").string() + "\"}}");
  ASSERT_NE(sandbox.run({"vulkaninfo", "--summary"}).status, 0);
  EXPECT_EQ(devices().size(), 1);
}

// Each step keeps the cache of the one before, so this checks the dependencies too.
TEST_F(Vulkan, FindsTheDriversThatTheLoaderFinds) {
  const auto expect_found = [&](std::size_t count) {
    const std::string peer = sandbox.run({"vulkaninfo", "--summary"}).out;
    EXPECT_EQ(devices().size(), count);
    EXPECT_EQ(contains(peer, "TYPE_CPU") + contains(peer, "TYPE_DISCRETE_GPU"), count);
  };
  const std::string fake =
      add_fake_vulkan(sandbox, "fake", "discrete = true\nrun_on = " + lavapipe_library);
  Environment& environment = sandbox.environment;
  environment.erase("VK_DRIVER_FILES");
  environment["XDG_DATA_DIRS"] = sandbox.path() / "share";
  environment["VK_LOADER_DRIVERS_SELECT"] = "own_*,fake*";  // Not what this machine has in /etc.
  expect_found(0);
  sandbox.write(".local/share/vulkan/icd.d/own_cpu.json", vulkan_manifest(lavapipe_library));
  expect_found(1);
  environment["VK_ADD_DRIVER_FILES"] = fake;
  expect_found(2);
  environment.erase("VK_ADD_DRIVER_FILES");
  sandbox.write("share/vulkan/icd.d/own_card.json", vulkan_manifest("../../../libvulkan_fake.so"));
  expect_found(2);
  environment["VK_LOADER_DRIVERS_SELECT"] = "OWN_CARD*";
  expect_found(1);
  environment.erase("VK_LOADER_DRIVERS_SELECT");
  environment["VK_ICD_FILENAMES"] = fake;
  expect_found(1);
  environment["VK_LOADER_DRIVERS_DISABLE"] = "*fake*";
  expect_found(0);
}

TEST_F(Vulkan, MesasCardDriversAreLoadedOnlyForTheirVendorsRenderNode) {
  add_fake_vulkan(sandbox, "radeon", vulkan_h100());
  sandbox.environment["SONDE_SYSROOT"] = sandbox.path() / "root";
  sandbox.write("root/dev/dri/renderD128", "");
  sandbox.write("root/sys/class/drm/renderD128/device/vendor", "0x8086\n");
  EXPECT_EQ(devices().size(), 0);
  sandbox.write("root/dev/dri/renderD129", "");
  sandbox.write("root/sys/class/drm/renderD129/device/vendor", "0x1002\n");
  EXPECT_EQ(devices().size(), 1);
}

TEST_F(Vulkan, TwinCardsKeepApartWhateverTheirIds) {
  const std::string zeros = "deviceUUID = 00000000-0000-0000-0000-000000000000\n";
  for (const auto& [ids, field] : {std::pair<std::string, std::string>{"", "pciDomain"},
                                   {zeros, "pciDomain"},
                                   {zeros + "pciDevice = 0\n", "unused"}}) {
    std::string cards;
    for (int i = 0; i < 8; ++i) cards += vulkan_h100(ids + field + " = " + std::to_string(i));
    add_fake_vulkan(sandbox, "fake", cards);
    const auto answer = sandbox.json({"list", "--refresh"});
    std::set<std::string> keys;
    std::set<std::string> chips;
    for (const auto& device : answer.at("devices").as_array()) {
      keys.insert(serialize(device.at("key")));
      chips.insert(serialize(device.at("physical")));
    }
    EXPECT_EQ(keys.size(), 8) << ids;
    EXPECT_EQ(chips.size(), 8) << ids;
  }
}

TEST_F(Vulkan, TwoDriversForOneCardAreTwoRoutes) {
  add_fake_vulkan(sandbox, "one", vulkan_h100());
  add_fake_vulkan(sandbox, "other", vulkan_h100("driverID = 24"));
  const auto listed = devices();
  ASSERT_EQ(listed.size(), 2);
  EXPECT_EQ(listed[0].at("physical"), listed[1].at("physical"));
}

TEST_F(Vulkan, ALostOrCrashingDeviceGetsNoScore) {
  for (const auto& [fault, reason] : {std::pair{"-4", "the device was lost"}, {"crash", "SEGV"}}) {
    add_fake_vulkan(sandbox, "lost", "run_on = " + lavapipe_library + "\nfault.submit = " + fault);
    const Outcome outcome = sandbox.sonde({"bench", "vulkan:0", "--only", "compute.f32", "--json"});
    const auto device = device_in(outcome.json(), "vulkan:0");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(measurement_of(device, "compute.f32"), nullptr);
    EXPECT_THAT(serialize(device.at("failures")), HasSubstr(reason));
  }
}

}  // namespace
}  // namespace sonde::test

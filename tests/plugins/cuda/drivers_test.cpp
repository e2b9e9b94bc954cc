// Drivers that are broken, old, not ready or out of reach.
#include <sys/wait.h>
#include <unistd.h>

#include <sonde/sonde.hpp>

#include "fixture.hpp"

namespace sonde::test {
namespace {

class Drivers : public CudaTest {
 protected:
  void install_card() const {
    sandbox.write("root/sys/bus/pci/devices/0000:00:06.0/vendor", "0x10de\n");
    sandbox.write("root/sys/bus/pci/devices/0000:00:06.0/class", "0x030200\n");
  }
};

TEST_F(Drivers, ListingOpensNothingAndHoldsNothing) {
  ASSERT_EQ(count_in(sandbox.json({"list"})), 1);
  EXPECT_EQ(fake.take_log(), "loaded libcuda\ncuInit\nnvml started\nnvml stopped\n");
  ASSERT_EQ(count_in(sandbox.json({"list"})), 1);
  EXPECT_EQ(fake.take_log(), "");
}

// The fake, like the real driver, refuses a child that was forked after it started.
TEST_F(Drivers, AHostThatListedMayForkAndListAgain) {
  const auto sees_the_card = [] {
    Registry registry;
    registry.refresh();
    return registry.machine()->devices.size() == 1;
  };
  const auto list_fork_and_list = [&] {
    for (const auto& [name, value] : sandbox.environment) setenv(name.c_str(), value.c_str(), 1);
    if (!sees_the_card() || contains(read_file("/proc/self/maps"), "libcuda.so")) return 1;
    if (fork() == 0) _exit(sees_the_card() ? 0 : 1);
    int status = 1;
    wait(&status);
    return status == 0 ? 0 : 2;
  };
  EXPECT_EXIT(_exit(list_fork_and_list()), testing::ExitedWithCode(0), "");
}

TEST_F(Drivers, OneThatEndsTheProcessFailsOnlyItsBackend) {
  for (const char* where : {"fault.load", "fault.cuInit", "1/fault.cuDeviceGetName"}) {
    for (const char* how : {"crash", "abort", "exit0", "exit1", "throw"}) {
      fake.set({{"cards", "2"}, {where, how}});
      EXPECT_EQ(state_in(show_afresh()), "failed") << where << " " << how;
    }
    fake.set({{where, ""}});
  }
  EXPECT_EQ(count_in(show_afresh()), 2);
}

TEST_F(Drivers, AStuckOneTimesOutAndASlowOneIsFound) {
  fake.set({{"fault.cuInit", "hang"}});
  EXPECT_EQ(state_in(sandbox.json({"list", "--timeout", "0.3"})), "failed");
  fake.set({{"fault.cuInit", "sleep"}});
  EXPECT_EQ(count_in(show_afresh()), 1);
}

TEST_F(Drivers, ChatterAndOddNamesLeaveTheAnswerValid) {
  fake.set(
      {{"fault.cuInit", "chatter"}, {"cuDeviceGetName", "\"odd\"\n\xFF" + std::string(300, 'x')}});
  const std::string name(first_device().at("name").as_string());
  EXPECT_THAT(name, testing::StartsWith("\"odd\""));
  EXPECT_LE(std::ranges::count(name, 'x'), 256);
}

TEST_F(Drivers, AStubIsNamedWithItsPath) {
  fake.set({{"fault.cuInit", "34"}});
  const Json answer = show();
  EXPECT_EQ(state_in(answer), "failed");
  EXPECT_THAT(problems_in(answer), HasSubstr(FakeCuda::folder + std::string("/libcuda.so.1 is")));
  EXPECT_THAT(problems_in(answer), HasSubstr("stub"));
}

TEST_F(Drivers, AMismatchedKernelModuleIsNamedWithTheRemedy) {
  fake.set({{"fault.cuInit", "803"}, {"fault.nvmlInit_v2", "18"}});
  const Json answer = show();
  EXPECT_EQ(state_in(answer), "failed");
  EXPECT_THAT(problems_in(answer), testing::ContainsRegex("mismatch.*reboot"));
}

TEST_F(Drivers, WithoutNvmlTheDevicesAreStillListed) {
  fake.set({{"fault.nvmlInit_v2", "18"}});
  sandbox.write(
      "root/proc/driver/nvidia/version",
      "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  575.57.08  Release Build\n"
      "GCC version:  gcc version 12.2.0\n");
  const Json answer = show();
  EXPECT_THAT(problems_in(answer), testing::ContainsRegex("NVML.*mismatch"));
  EXPECT_EQ(property_of(device_in(answer, "cuda:0"), "driver.version"), "575.57.08");
}

TEST_F(Drivers, AMissingOptionalCallLeavesAFieldUnknown) {
  prefer_libraries_in(FakeCuda::folder + std::string("/old"));
  const Json device = first_device();
  EXPECT_EQ(property_of(device, "device.product_id"), nullptr);
  EXPECT_EQ(property_of(device, "device.uuid"), first_uuid);
}

TEST_F(Drivers, AMissingRequiredCallIsNamed) {
  prefer_libraries_in(FakeCuda::folder + std::string("/ancient"));
  EXPECT_THAT(problems_in(show()), HasSubstr("lacks cuDeviceTotalMem_v2"));
}

TEST_F(Drivers, ACopyForAnotherArchitectureIsPassedOver) {
  std::string library = read_file(FakeCuda::folder + std::string("/libcuda.so.1"));
  library[4] = 1;  // ELFCLASS32
  sandbox.write("lib32/libcuda.so.1", library);
  prefer_libraries_in(sandbox.path() / "lib32");
  EXPECT_EQ(count_in(show()), 1);
}

TEST_F(Drivers, OneFailingCardLeavesTheOthers) {
  fake.set({{"cards", "3"}, {"1/fault.cuDeviceGetAttribute", "999"}});
  const Json answer = show();
  EXPECT_EQ(count_in(answer), 2);
  EXPECT_NE(device_in(answer, "cuda:2"), nullptr);
  EXPECT_THAT(problems_in(answer), testing::ContainsRegex("device 1: .*999"));
}

TEST_F(Drivers, ADriverWithoutACardIsAbsent) {
  fake.set({{"cards", "0"}});
  EXPECT_EQ(state_in(show()), "absent");
}

// The core keeps a failure only briefly, and an absence until something changes.
TEST_F(Drivers, NotBeingReadyIsAFailureAndNotAnAbsence) {
  install_card();
  for (const auto& [setting, value] : {std::pair{"fault.cuInit", "999"},
                                       {"fault.cuInit", "100"},
                                       {"cuDeviceGetCount", "0"},
                                       {"cards", "0"}}) {
    fake.set({{setting, value}});
    EXPECT_EQ(state_in(show_afresh()), "failed") << setting << " " << value;
    fake.set({{setting, ""}});
  }
  EXPECT_EQ(count_in(show_afresh()), 1);
}

TEST_F(Drivers, LoadingTheKernelModuleIsNoticedWithoutARefresh) {
  fake.set({{"cards", "0"}});
  ASSERT_EQ(count_in(show()), 0);
  fake.set({{"cards", "1"}});
  sandbox.write("root/proc/driver/nvidia/version", "NVRM version: 580.178.04\n");
  EXPECT_EQ(count_in(show()), 1);
}

TEST_F(Drivers, ACardWithoutItsNodeIsPresentButUnusable) {
  install_card();
  fake.set({{"fault.cuInit", "100"}});
  sandbox.write("root/dev/nvidiactl", "");
  sandbox.write("root/proc/driver/nvidia/gpus/0000:00:06.0/information",
                "Model: \t\t NVIDIA H100 80GB HBM3\nIRQ:   \t\t 40\nGPU UUID: \t GPU-" +
                    std::string(first_uuid) + "\nDevice Minor: \t 3\n");
  const Json device = first_device();
  EXPECT_EQ(device.at("name"), "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(property_of(device, "device.uuid"), first_uuid);
  EXPECT_THAT(serialize(property_of(device, "device.unusable")),
              testing::ContainsRegex("/dev/nvidia3 is missing.*container"));
}

}  // namespace
}  // namespace sonde::test

// The shipped plugins, over fake drivers.
#include "fakes/cuda/fake.hpp"
#include "fakes/opencl/fake.hpp"
#include "fakes/vulkan/fake.hpp"
#include "fixture.hpp"

namespace sonde::test {
namespace {

class CudaDoctor : public Doctor {
 protected:
  CudaDoctor() { sandbox.environment["SONDE_BACKENDS"] = "cuda"; }

  FakeCuda fake{sandbox};
};

TEST_F(CudaDoctor, TheRecordedCardIsHealthy) {
  add_card("0000:00:06.0", "0x10de", "nvidia");
  EXPECT_EQ(findings(0), "");
  EXPECT_THAT(sandbox.sonde({"doctor"}).out, ContainsRegex("cuda:0 +NVIDIA H100.*NVIDIA 580"));
}

TEST_F(CudaDoctor, AStubAndAMismatchAreNamed) {
  fake.set({{"fault.cuInit", "34"}});
  EXPECT_THAT(findings(1), ContainsRegex("libcuda.so.1 is.*stub"));
  fake.set({{"fault.cuInit", "803"}});
  EXPECT_THAT(findings(1), ContainsRegex("kernel module: reboot"));
}

TEST_F(CudaDoctor, ANodeThatCannotBeOpenedIsNamedOnce) {
  fake.set({{"fault.cuInit", "100"}});
  sandbox.write("tree/proc/driver/nvidia/gpus/0000:00:06.0/information", "Model: H100\n");
  const std::string told = findings(1);
  EXPECT_THAT(told, HasSubstr("fault unusable_device cuda:0: /dev/nvidiactl is missing"));
  EXPECT_EQ(std::ranges::count(told, '\n'), 1);
}

TEST_F(CudaDoctor, AMaskIsAFaultOnlyIfItHidesEveryCard) {
  fake.set({{"cards", "2"}});
  sandbox.environment["CUDA_VISIBLE_DEVICES"] = "1";
  EXPECT_THAT(findings(0), HasSubstr("note mask cuda: CUDA_VISIBLE_DEVICES=\"1\""));
  sandbox.environment["CUDA_VISIBLE_DEVICES"] = "";
  EXPECT_THAT(findings(1), HasSubstr("fault mask cuda: CUDA_VISIBLE_DEVICES=\"\" hides"));
  fake.set({{"cards", "0"}});
  EXPECT_EQ(findings(0), "");
}

TEST_F(CudaDoctor, TheDriverTellsOfANarrowLink) {
  fake.set({{"nvml.nvmlDeviceGetCurrPcieLinkWidth", "8"}});
  EXPECT_THAT(findings(1), ContainsRegex("fault narrow_link cuda:0: .*8 of 16"));
}

TEST_F(Doctor, ACrashingDriverComesWithTheVariablesThatHideIt) {
  sandbox.environment["SONDE_BACKENDS"] = "vulkan,opencl";
  add_fake_vulkan(sandbox, "bad", "fault.load = crash");
  add_fake_vulkan(sandbox, "good", vulkan_h100());
  add_fake_opencl(sandbox, "bad", opencl_h100() + "FAULT load crash");
  const std::string told = findings(1);
  EXPECT_THAT(told, ContainsRegex("bad_driver opencl: [^\n]*bad.icd[^\n]*OCL_ICD_VENDORS"));
  EXPECT_THAT(told, ContainsRegex("bad_driver vulkan: .*VK_LOADER_DRIVERS_DISABLE=bad.json"));

  sandbox.environment["SONDE_BACKENDS"] = "vulkan";
  sandbox.environment["VK_LOADER_DRIVERS_DISABLE"] = "bad.json";
  EXPECT_EQ(findings(0), "");
}

TEST_F(Doctor, ACpuQuotaIsANote) {
  sandbox.environment["SONDE_BACKENDS"] = "cpu";
  sandbox.write("tree/proc/cpuinfo", read_file("/proc/cpuinfo"));
  sandbox.write("tree/sys/fs/cgroup/cpu.stat", "nr_periods 50\nnr_throttled 0\n");
  EXPECT_EQ(findings(0), "");
  sandbox.write("tree/sys/fs/cgroup/cpu.stat", "nr_periods 50\nnr_throttled 7\n");
  EXPECT_THAT(findings(0), ContainsRegex("note throttling cpu:0: .*quota, in 7 of 50"));
}

}  // namespace
}  // namespace sonde::test

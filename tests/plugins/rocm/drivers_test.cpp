#include <unistd.h>

#include "fixture.hpp"

namespace sonde::test {
namespace {

using Drivers = RocmTest;
using testing::AllOf;

TEST_F(Drivers, DebiansRealRuntimeWithNoCardIsAbsent) {
  if (std::filesystem::exists("/dev/kfd")) GTEST_SKIP() << "it needs a machine with no AMD GPU";
  sandbox.environment.erase("LD_LIBRARY_PATH");
  sandbox.environment.erase("SONDE_SYSROOT");
  EXPECT_THAT(backend(), AllOf(HasSubstr("absent"), HasSubstr("the HIP runtime is installed")));
}

TEST_F(Drivers, WithNoRuntimeACardIsPresentButUnusableUntilOneIsInstalled) {
  hide_runtime();
  EXPECT_THAT(backend(), AllOf(HasSubstr("absent"), HasSubstr("libamdhip64 was not found")));
  fake.add({});
  const Json device = device_in(ask({"show"}), "rocm:0");
  EXPECT_THAT(text_of(device, "device.unusable"), HasSubstr("install ROCm's HIP runtime"));
  expect_properties(device, {{"device.architecture", "gfx942"},
                             {"compute.units", 304},
                             {"memory.total_bytes", 206141652992}});
  EXPECT_EQ(sandbox.sonde({"select", "--gpu", "--no-measure"}).status, 1);

  std::filesystem::create_directories(fake.root() / "opt/rocm");
  std::filesystem::create_directory_symlink(FakeRocm::folder(6), fake.root() / "opt/rocm/lib");
  expect_properties(device_in(ask({"show"}), "rocm:0"),
                    {{"device.unusable", nullptr}, {"driver.api_version", "6.3"}});
}

TEST_F(Drivers, RocmPathNamesARuntime) {
  fake.add({});
  use_hip(5);
  std::filesystem::create_directory_symlink(FakeRocm::folder(6), sandbox.path() / "lib");
  sandbox.environment["ROCM_PATH"] = sandbox.path();
  EXPECT_EQ(property_of(probed(), "driver.api_version"), "6.3");
}

TEST_F(Drivers, AMissingNodeIsNamedAndTheCardNeverChosen) {
  fake.add({});
  std::filesystem::remove(fake.root() / "dev/kfd");
  EXPECT_THAT(text_of(probed(), "device.unusable"), HasSubstr("--device=/dev/kfd"));
  EXPECT_EQ(sandbox.sonde({"select", "--gpu", "--no-measure"}).status, 1);
  EXPECT_THAT(sandbox.sonde({"doctor"}).out, HasSubstr("/dev/kfd is missing"));
  fake.write("/dev/kfd", "");
  EXPECT_EQ(property_of(device_in(ask({"show"}), "rocm:0"), "device.unusable"), nullptr);
}

TEST_F(Drivers, AForbiddenNodeIsNamed) {
  fake.add({});
  std::filesystem::permissions(fake.root() / "dev/kfd", std::filesystem::perms::none);
  std::vector<std::string> command{built("bin/sonde"), "show", "--json"};
  // Root gives up its right to open any file.
  if (geteuid() == 0)
    command.insert(command.begin(),
                   {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"});
  EXPECT_THAT(text_of(device_in(sandbox.run(command).json(), "rocm:0"), "device.unusable"),
              HasSubstr("/dev/kfd may not be opened: join its group"));
}

TEST_F(Drivers, CardsThatHipPassesOverFollowThoseThatItShows) {
  for (int i = 0; i < 3; ++i) fake.add({});
  std::filesystem::remove(fake.root() / "dev/dri/renderD128");
  fake.set({{"1/unsupported", "1"}});
  EXPECT_THAT(keys(), ElementsAre(key_of(2), key_of(0), key_of(1)));
  EXPECT_THAT(text_of(probed("rocm:1"), "device.unusable"), HasSubstr("renderD128 is missing"));
  EXPECT_THAT(text_of(probed("rocm:2"), "device.unusable"), HasSubstr("another release of ROCm"));
}

TEST_F(Drivers, AFailureIsReportedWithItsCauseAndNotRemembered) {
  fake.add({});
  for (const auto& [how, cause] : {std::pair{"crash", "SIGSEGV"},
                                   {"abort", "SIGABRT"},
                                   {"exit0", "failed"},
                                   {"throw", "failed"},
                                   {"35", "version mismatch"},
                                   {"999", "HIP error 999"}}) {
    fake.set({{"fault.hipInit", how}});
    EXPECT_THAT(backend(), AllOf(HasSubstr("\"failed\""), HasSubstr(cause))) << how;
  }
  fake.set({{"fault.hipInit", "hang"}});
  EXPECT_THAT(backend({"list", "--refresh", "--timeout", "0.3"}), HasSubstr("\"failed\""));
  fake.set({{"fault.hipInit", "100"}});
  EXPECT_THAT(backend(), HasSubstr("not be ready yet"));
  fake.set({{"fault.hipInit", ""}, {"fault.load", "crash"}});
  EXPECT_THAT(backend(), HasSubstr("SIGSEGV"));
  fake.set({{"fault.load", ""}});
  EXPECT_EQ(property_of(probed(), "driver.native"), true);
}

TEST_F(Drivers, OneBadCardCostsOnlyItself) {
  for (int i = 0; i < 3; ++i) fake.add({});
  fake.set({{"1/fault.hipDeviceGetName", "999"}});
  EXPECT_THAT(backend(), HasSubstr("device 1: reading its name"));
  EXPECT_THAT(keys(), ElementsAre(key_of(0), key_of(2)));
  EXPECT_EQ(key_in(probed("rocm:2")), key_of(2));
}

TEST_F(Drivers, ChatterAndAnOddNameLeaveTheAnswerValid) {
  fake.add({});
  fake.set({{"fault.hipInit", "chatter"}, {"name", "\"a\"\n\xff" + std::string(300, 'x')}});
  EXPECT_THAT(text_of(probed(), "device.name"), HasSubstr("xxxx"));
}

TEST_F(Drivers, ADamagedCopyIsPassedOver) {
  fake.add({});
  sandbox.write("broken/libamdhip64.so.7", std::string(100, 'x'));
  sandbox.environment["LD_LIBRARY_PATH"] =
      sandbox.path().string() + "/broken:" + FakeRocm::folder(6);
  EXPECT_EQ(property_of(probed(), "driver.api_version"), "6.3");
}

TEST_F(Drivers, PassesThePluginCheck) {
  fake.add(FakeRocm::small());
  const Outcome outcome =
      sandbox.sonde({"plugin", "check", built("lib/sonde/plugins/rocm.so"), "--timeout", "120"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace sonde::test

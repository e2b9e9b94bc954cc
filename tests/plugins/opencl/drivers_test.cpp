#include "fixture.hpp"

namespace sonde::test {
namespace {

using testing::HasSubstr;

class OpenClFault : public OpenCl, public testing::WithParamInterface<const char*> {};

TEST_P(OpenClFault, IsNamedAndDoesNotHideAHealthyDriver) {
  add_pocl();
  const std::string bad = add_fake_opencl(sandbox, "bad", opencl_h100() + "FAULT " + GetParam());

  const bool hangs = contains(GetParam(), "hang");
  const boost::json::value answer = sandbox.json({"list", "--timeout", hangs ? "4" : "60"});

  ASSERT_EQ(answer.at("devices").as_array().size(), 1) << problems_in(answer);
  EXPECT_EQ(answer.at("devices").at(0).at("software"), true);
  EXPECT_THAT(problems_in(answer), HasSubstr(bad));
}

INSTANTIATE_TEST_SUITE_P(Kinds, OpenClFault,
                         testing::Values("load crash", "load exit", "devices hang", "devices abort",
                                         "devices -6", "device crash", "device -33"));

TEST_F(OpenCl, AChatteringDriverIsListedAndKeptOutOfTheAnswer) {
  add_pocl();
  add_fake_opencl(sandbox, "noisy", opencl_h100() + "FAULT load chatter");

  const Outcome outcome = sandbox.sonde({"list", "--json"});

  EXPECT_EQ(outcome.json().at("devices").as_array().size(), 2);
  EXPECT_FALSE(contains(outcome.err, "{{{"));
}

TEST_F(OpenCl, AFailingDeviceDoesNotHideItsNeighbours) {
  add_fake_opencl(sandbox, "fake",
                  "CL_PLATFORM_NAME Three\nCL_DEVICE_NAME first\n"
                  "CL_DEVICE_NAME second\nFAULT device -5\nCL_DEVICE_NAME third\n");

  const boost::json::value answer = sandbox.json({"list"});

  EXPECT_EQ(answer.at("devices").as_array().size(), 2);
  EXPECT_THAT(problems_in(answer), HasSubstr("device 1 of Three"));
  EXPECT_THAT(problems_in(answer), HasSubstr("CL_OUT_OF_RESOURCES"));
}

TEST_F(OpenCl, ADriverRegisteredTwiceIsOneDevice) {
  add_pocl("one");
  add_pocl("two");
  EXPECT_EQ(devices().size(), 1);
}

TEST_F(OpenCl, TwoDriversForOneChipAreTwoRoutesToIt) {
  std::string other = opencl_h100();
  other.replace(0, other.find("CL_DEVICE_NAME"), "CL_PLATFORM_NAME rusticl\n");
  add_fake_opencl(sandbox, "first", opencl_h100());
  add_fake_opencl(sandbox, "second", other);

  const boost::json::array listed = devices();

  ASSERT_EQ(listed.size(), 2);
  EXPECT_EQ(listed[0].at("physical"), listed[1].at("physical"));
}

TEST_F(OpenCl, NoDriversIsNoErrorAndANewOneIsFoundWithoutARefresh) {
  std::filesystem::remove(add_opencl_driver(sandbox, "gone", ""));
  EXPECT_EQ(backend_in(sandbox.json({"list"}), "opencl").at("state"), "absent");

  add_fake_opencl(sandbox, "fake", opencl_h100());
  EXPECT_EQ(devices().size(), 1);
}

TEST_F(OpenCl, AnUpgradedDriverIsProbedAgain) {
  device_from(opencl_h100());
  std::filesystem::remove(sandbox.path() / "libfake.so");

  const boost::json::value device = device_from(opencl_h100() + "CL_DRIVER_VERSION 600.1\n");

  EXPECT_EQ(property_of(device, "driver.version"), "600.1");
}

TEST_F(OpenCl, ALeftOverIcdFileIsHarmlessButABrokenLibraryIsNamed) {
  add_fake_opencl(sandbox, "fake", opencl_h100());
  add_opencl_driver(sandbox, "removed", "libremoved.so.1");
  add_opencl_driver(sandbox, "empty", "");
  EXPECT_EQ(problems_in(sandbox.json({"list"})), "[]");

  add_opencl_driver(sandbox, "broken", sandbox.write("libbroken.so", "not a library"));
  const boost::json::value answer = sandbox.json({"list"});

  EXPECT_EQ(answer.at("devices").as_array().size(), 1);
  EXPECT_THAT(problems_in(answer), HasSubstr("libbroken.so does not load"));
}

TEST_F(OpenCl, ListsWhatTheLoaderWouldUnderEachOfItsSettings) {
  const std::string icd = add_fake_opencl(sandbox, "fake", opencl_h100());
  add_pocl();
  sandbox.environment["OPENCL_VENDOR_PATH"] = sandbox.environment["OCL_ICD_VENDORS"];
  for (const std::string& setting : {std::string(), icd, std::string("pocl.icd"), pocl_library()}) {
    sandbox.environment["OCL_ICD_VENDORS"] = setting;
    if (setting.empty()) sandbox.environment.erase("OCL_ICD_VENDORS");
    const std::string clinfo = sandbox.run({"clinfo", "--list"}).out;

    const boost::json::array listed = devices();

    EXPECT_EQ(listed.size(), setting.empty() ? 2 : 1) << setting;
    for (const auto& device : listed)
      EXPECT_TRUE(contains(clinfo, device.at("name").as_string())) << setting << clinfo;
  }
}

}  // namespace
}  // namespace sonde::test

#include "fakes/opencl/fake.hpp"
#include "fakes/vulkan/fake.hpp"
#include "fixture.hpp"

namespace sonde::test {
namespace {

// Vulkan's UUID is a real A770's, from Mesa. Its OpenCL route has only the address.
TEST_F(LevelZero, ACardIsOneChipWithItsVulkanAndOpenClRoutes) {
  sandbox.environment["SONDE_BACKENDS"] = "levelzero,vulkan,opencl";
  add_fake_vulkan(sandbox, "fake",
                  vulkan_h100("vendorID = 0x8086\npciBus = 13\npciDevice = 0\n"
                              "deviceUUID = 8680a056-0800-0000-0d00-000000000000"));
  add_fake_opencl(sandbox, "intel", R"(CL_PLATFORM_NAME Intel(R) OpenCL Graphics
CL_DEVICE_NAME Intel(R) Graphics [0x56a0]
CL_DEVICE_TYPE CL_DEVICE_TYPE_GPU
CL_DEVICE_PCI_BUS_INFO_KHR PCI-E, 0000:0d:00.0
CL_DEVICE_EXTENSIONS cl_khr_pci_bus_info
)");

  // An old driver gives no address, and is matched by its UUID.
  for (const std::string driver : {"", "api 0x10001\n"}) {
    install(driver + arc_a770);
    EXPECT_THAT(column(devices(), "physical"),
                AllOf(testing::SizeIs(3), testing::Each("pci/0000:0d:00.0")));
  }
}

}  // namespace
}  // namespace sonde::test

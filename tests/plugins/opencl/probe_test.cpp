#include <set>
#include <sstream>

#include "fixture.hpp"

namespace sonde::test {
namespace {

using Expected = std::map<std::string, boost::json::value>;

void expect_properties(const boost::json::value& device, const Expected& expected) {
  for (const auto& [key, value] : expected) EXPECT_EQ(property_of(device, key), value) << key;
}

// What follows `name` in the output of clinfo --raw.
std::string clinfo_value(const std::string& output, const std::string& name) {
  const std::size_t start = output.find_first_not_of(' ', output.find(name + " ") + name.size());
  return output.substr(start, output.find('\n', start) - start);
}

TEST_F(OpenCl, PoclAgreesWithClinfo) {
  add_pocl();
  sandbox.environment["POCL_MEMORY_LIMIT"] = "1";  // Else it follows the memory that is present.
  const std::string clinfo = sandbox.run({"clinfo", "--raw"}).out;
  const auto text = [&](const char* name) {
    return boost::json::string(clinfo_value(clinfo, name));
  };
  const auto number = [&](const char* name) { return std::stoll(clinfo_value(clinfo, name)); };

  const boost::json::value device = devices().at(0);

  EXPECT_TRUE(property_of(device, "device.share").is_string());
  expect_properties(device,
                    {{"device.name", text("CL_DEVICE_NAME")},
                     {"device.vendor", text("CL_DEVICE_VENDOR")},
                     {"driver.name", text("CL_PLATFORM_NAME")},
                     {"driver.version", text("CL_DRIVER_VERSION")},
                     {"memory.total_bytes", number("CL_DEVICE_GLOBAL_MEM_SIZE")},
                     {"compute.units", number("CL_DEVICE_MAX_COMPUTE_UNITS")},
                     {"compute.workgroup_size", number("CL_DEVICE_MAX_WORK_GROUP_SIZE")},
                     {"compute.shared_bytes", number("CL_DEVICE_LOCAL_MEM_SIZE")},
                     {"feature.simd_bits", 32 * number("CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT")},
                     {"limit.allocation_bytes", number("CL_DEVICE_MAX_MEM_ALLOC_SIZE")},
                     {"limit.constant_buffer_bytes", number("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE")},
                     {"limit.texture_2d", number("CL_DEVICE_IMAGE2D_MAX_WIDTH")},
                     {"device.software", true},
                     {"device.vendor_id", nullptr},
                     {"device.pci_address", nullptr}});
  std::istringstream extensions(clinfo_value(clinfo, "CL_DEVICE_EXTENSIONS"));
  for (std::string name; extensions >> name;)
    EXPECT_NE(property_of(device, "extension." + name), nullptr) << name;
}

TEST_F(OpenCl, DescribesTheRecordedH100WithoutOpeningIt) {
  expect_properties(device_from(opencl_h100()),
                    {{"device.name", "NVIDIA H100 80GB HBM3"},
                     {"device.vendor", "NVIDIA"},
                     {"device.kind", "discrete"},
                     {"device.software", false},
                     {"device.uuid", "11111111-2222-3333-4444-555555555555"},
                     {"device.pci_address", "0000:00:06.0"},
                     {"device.architecture", "sm_90"},
                     {"driver.version", "580.178.04"},
                     {"driver.api_version", "3.0"},
                     {"memory.total_bytes", 85017493504},
                     {"memory.pool.global.location", "device"},
                     {"memory.unified", false},
                     {"limit.allocation_bytes", 21254373376},
                     {"compute.units", 132},
                     {"compute.clock_hz", 1980000000},
                     {"compute.warp_width", 32},
                     {"compute.registers", 65536},
                     {"compute.shared_bytes", 49152},
                     {"type.f64", "native"},
                     {"type.f16", "storage"},
                     {"type.i8", "native"},
                     {"extension.cl_khr_fp64", "1.0.0"},
                     // Its real L2 is twelve times the cache that the driver names.
                     {"cache.l2.bytes", nullptr}});
  EXPECT_EQ(driver_log(), "");
}

TEST_F(OpenCl, TellsEmulatorsAndCpuRuntimesFromGpusOnRecordedMachines) {
  const std::map<std::string, Expected> gpus{{"clinfo-rtx3050-i5-12400f.txt",
                                              {{"device.name", "NVIDIA GeForce RTX 3050"},
                                               {"device.kind", "discrete"},
                                               {"device.pci_address", "0000:01:00.0"},
                                               {"device.architecture", "sm_86"},
                                               {"compute.units", 20},
                                               {"memory.total_bytes", 8352169984},
                                               {"limit.allocation_bytes", 2088042496},
                                               {"opencl.watchdog", true}}},
                                             {"clinfo-uhd-graphics-i5-10210u.txt",
                                              {{"device.name", "Intel(R) UHD Graphics [0x9b41]"},
                                               {"device.kind", "integrated"},
                                               {"device.pci_address", nullptr},
                                               {"compute.units", 24},
                                               {"compute.warp_width", 32},
                                               {"memory.total_bytes", 6225420288},
                                               {"memory.pool.global.location", "shared"},
                                               {"type.f16", "native"}}}};
  for (const auto& [file, gpu] : gpus) {
    const auto path = recorded("recorded/opencl/" + file);
    if (!path) GTEST_SKIP() << "the recorded machines are missing";
    add_fake_opencl(sandbox, "fake", read_file(*path));

    const auto listed = sandbox.json({"list", "--refresh"}).at("devices").as_array();

    ASSERT_EQ(listed.size(), 3) << file;
    int software = 0;
    for (const auto& device : listed) {
      if (device.at("software").as_bool()) {
        ++software;
      } else {
        expect_properties(device, gpu);
      }
    }
    EXPECT_EQ(software, 2) << file;
  }
}

TEST_F(OpenCl, IdenticalCardsStayApartWhateverTheirIds) {
  const std::string zero_uuid = "CL_DEVICE_UUID_KHR 00000000-0000-0000-0000-000000000000\n";
  for (const std::string& uuid : {zero_uuid, std::string()}) {
    for (const int domain_step : {0, 1}) {
      std::string cards;
      for (int card = 0; card < 8; ++card) {
        cards += opencl_h100() + uuid + "CL_DEVICE_PCI_BUS_INFO_KHR PCI-E, " +
                 std::to_string(card * domain_step) + ":00:06.0\n";
      }
      add_fake_opencl(sandbox, "fake", cards);

      const boost::json::value answer = sandbox.json({"list", "--refresh"});

      std::set<boost::json::string> keys;
      std::set<boost::json::string> chips;
      for (const auto& device : answer.at("devices").as_array()) {
        keys.insert(device.at("key").as_string());
        chips.insert(device.at("physical").as_string());
      }
      EXPECT_EQ(keys.size(), 8) << uuid << domain_step;
      EXPECT_EQ(chips.size(), 8) << uuid << domain_step;
    }
  }
}

TEST_F(OpenCl, TakesAnOlderNvidiaDriversAddressFromItsOwnExtension) {
  expect_properties(
      device_from(opencl_h100() + "CL_DEVICE_EXTENSIONS cl_nv_device_attribute_query\n"
                                  "CL_DEVICE_PCI_DOMAIN_ID_NV 2\n"
                                  "CL_DEVICE_PCI_BUS_ID_NV 59\n"
                                  "CL_DEVICE_PCI_SLOT_ID_NV 17\n"),
      {{"device.pci_address", "0002:3b:02.1"}, {"device.uuid", nullptr}});
}

const std::string amd_card = R"(
CL_PLATFORM_NAME AMD Accelerated Parallel Processing
CL_DEVICE_NAME gfx942:sramecc+:xnack-
CL_DEVICE_BOARD_NAME_AMD AMD Instinct MI300X
CL_DEVICE_VENDOR_ID 0x1002
CL_DEVICE_TYPE CL_DEVICE_TYPE_GPU
CL_DEVICE_EXTENSIONS cl_amd_device_attribute_query
CL_DEVICE_TOPOLOGY_AMD PCI-E, 0000:c6:00.0
CL_DEVICE_WAVEFRONT_WIDTH_AMD 64
CL_DEVICE_GLOBAL_MEM_SIZE 206158430208
CL_DEVICE_MAX_MEM_ALLOC_SIZE 4294967296
CL_DEVICE_MAX_CLOCK_FREQUENCY 0
)";

TEST_F(OpenCl, ReadsAmdsExtensionAndLeavesOutWhatIsUnknown) {
  expect_properties(device_from(amd_card), {{"device.name", "AMD Instinct MI300X"},
                                            {"device.architecture", "gfx942"},
                                            {"device.pci_address", "0000:c6:00.0"},
                                            {"compute.warp_width", 64},
                                            {"memory.total_bytes", 192LL << 30},
                                            {"limit.allocation_bytes", 4LL << 30},
                                            {"compute.clock_hz", nullptr},
                                            {"compute.units", nullptr}});
}

TEST_F(OpenCl, FreeMemoryIsLiveAndNeverAboveTheTotal) {
  const auto free_when = [&](const std::string& kib) {
    add_fake_opencl(sandbox, "fake", amd_card + "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD " + kib + " 1\n");
    return property_of(sandbox.json({"status"}).at("devices").at(0), "memory.free_bytes");
  };
  EXPECT_EQ(free_when("104857600"), 100LL << 30);
  EXPECT_EQ(free_when("1024"), 1 << 20);
  EXPECT_EQ(free_when("18446744073709551615"), nullptr);
}

TEST_F(OpenCl, IntelsFlagsShowMatrixUnits) {
  expect_properties(device_from("CL_PLATFORM_NAME Intel\nCL_DEVICE_NAME Arc\nCL_DEVICE_TYPE GPU\n"
                                "CL_DEVICE_EXTENSIONS cl_khr_fp16 cl_intel_device_attribute_query\n"
                                "CL_DEVICE_FEATURE_CAPABILITIES_INTEL 3\n"),
                    {{"feature.matrix_units", true}, {"type.i8", "matrix"}, {"type.f64", "none"}});
}

TEST_F(OpenCl, ADriverOlderThanOnePointTwoIsListedAsUnusable) {
  const auto device = device_from(opencl_h100() + "CL_DEVICE_VERSION OpenCL 1.1 Mesa\n");
  EXPECT_TRUE(contains(property_of(device, "device.unusable").as_string(), "OpenCL 1.1"));
}

TEST_F(OpenCl, AnOddNameStillGivesValidJson) {
  const auto device = device_from("CL_PLATFORM_NAME Odd\nCL_DEVICE_NAME a \"b\" \\ \xff\xfe c\n");
  EXPECT_TRUE(device.at("name").as_string().starts_with("a \"b\" \\ "));
}

}  // namespace
}  // namespace sonde::test

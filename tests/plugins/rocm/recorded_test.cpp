// Real machines' topologies, with HIP and without it.
#include <fstream>
#include <set>
#include <sstream>

#include "fixture.hpp"

namespace sonde::test {
namespace {

class Recorded : public RocmTest {
 protected:
  void SetUp() override {
    if (!recorded("recorded/amd/expected.tsv")) GTEST_SKIP() << "the recorded machines are missing";
  }

  void unpack(const std::string& machine) {
    fake.write("/dev/kfd", "");
    for (int minor = 128; minor < 192; ++minor)
      fake.write("/dev/dri/renderD" + std::to_string(minor), "");
    const std::filesystem::path folder = fake.root() / "sys/class/kfd/kfd";
    std::filesystem::create_directories(folder);
    ASSERT_EQ(sandbox
                  .run({"tar", "-xf", *recorded("recorded/amd/" + machine + ".tar.gz"),
                        "--strip-components=1", "-C", folder})
                  .status,
              0);
  }

  // The rows of expected.tsv, with 0 for what was not recorded.
  static std::vector<std::array<std::uint64_t, 10>> rows_for(const std::string& machine) {
    std::vector<std::array<std::uint64_t, 10>> rows;
    std::ifstream table(*recorded("recorded/amd/expected.tsv"));
    for (std::string line, word; std::getline(table, line);) {
      std::istringstream words(line);
      if (words >> word; word != machine) continue;
      for (std::uint64_t& cell : rows.emplace_back())
        cell = words >> word && word != "-" ? std::stoull(word) : 0;
    }
    return rows;
  }

  void expect_matches(const std::string& machine, bool has_runtime) const {
    const auto rows = rows_for(machine);
    const Json devices = ask({"show", "--refresh"}).at("devices");
    ASSERT_EQ(devices.as_array().size(), rows.size());
    std::set<std::string> keys;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto [node, gfx, product, simds, simds_per_unit, domain, location, minor, id, bytes] =
          rows[i];
      std::array<char, 40> address{}, unique_id{};
      std::snprintf(address.data(), address.size(), "%04lx:%02lx:%02lx.0", domain, location >> 8,
                    location >> 3 & 31);
      std::snprintf(unique_id.data(), unique_id.size(), "%016lx", id);
      const Json unknown = has_runtime ? Json("gfx900") : Json();
      expect_properties(devices.at(i),
                        {{"rocm.kfd_node", node},
                         {"device.architecture", gfx == 90010   ? Json("gfx90a")
                                                 : gfx == 90402 ? Json("gfx942")
                                                                : unknown},
                         {"device.product_id", product},
                         {"compute.units", simds / simds_per_unit},
                         {"device.pci_address", address.data()},
                         {"device.file", Json("/dev/dri/renderD" + std::to_string(minor))},
                         {"rocm.unique_id", unique_id.data()},
                         {"memory.total_bytes", bytes > 0 ? Json(bytes) : Json()}});
      EXPECT_EQ(property_of(devices.at(i), "device.unusable") == nullptr, has_runtime);
      keys.emplace(devices.at(i).at("key").as_string());
    }
    EXPECT_EQ(keys.size(), rows.size());
  }
};

class EachRecorded : public Recorded, public testing::WithParamInterface<std::string> {};

TEST_P(EachRecorded, MatchesTheExpectedTable) {
  unpack(GetParam());
  expect_matches(GetParam(), true);
  use_hip(6);
  expect_matches(GetParam(), true);
  hide_runtime();
  expect_matches(GetParam(), false);
}

INSTANTIATE_TEST_SUITE_P(Amd, EachRecorded,
                         testing::Values("kfd-vega", "kfd-mi210-x8", "kfd-mi308-partitioned"));

TEST_F(Recorded, Mi210sAreJoinedByXgmiInTwoHivesOfFour) {
  unpack("kfd-mi210-x8");
  const std::vector<std::string> all = keys();
  const Json first = probed();
  for (std::size_t peer = 1; peer < 8; ++peer)
    EXPECT_EQ(property_of(first, "link." + all.at(peer) + ".kind"), peer < 4 ? "xgmi" : "pcie");
  expect_properties(first, {{"link." + all[1] + ".bytes_per_second", 50e9},
                            {"link." + all[1] + ".peer_access", true},
                            {"link.host.bytes_per_second", 32e9},
                            {"theory.matrix.f16", 181e12}});
}

TEST_F(Recorded, EachPartitionIsADeviceAndKeepsItsKeyUnderAMask) {
  unpack("kfd-mi308-partitioned");
  std::set<std::string> chips;
  for (const Json answer = ask({"show"}); const Json& device : answer.at("devices").as_array())
    chips.emplace(device.at("physical").as_string());
  EXPECT_EQ(chips.size(), 32);
  expect_properties(probed(), {{"device.partition", true},
                               {"cache.l1.bytes", 32 << 10},
                               {"cache.l2.bytes", 4 << 20},
                               {"cache.l3.bytes", 64 << 20}});

  const std::vector<std::string> all = keys();
  use_hip(6);  // Which gives a card's partitions one address.
  sandbox.environment["ROCR_VISIBLE_DEVICES"] = "6,3";
  EXPECT_THAT(keys(), ElementsAre(all.at(6), all.at(3)));
}

}  // namespace
}  // namespace sonde::test

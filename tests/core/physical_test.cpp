#include "discovery/physical.hpp"

#include <random>

#include "core/fixture.hpp"

namespace sonde::test {
namespace {

Device route(const std::string& key, const std::string& address, const std::string& uuid,
             bool partition = false) {
  Device device;
  device.backend = key.substr(0, key.find('/'));
  device.key = key;
  device.properties.set(SONDE_KEY_NAME, {std::string("One name for all")});
  if (!address.empty()) device.properties.set(SONDE_KEY_PCI_ADDRESS, {address});
  if (!uuid.empty()) device.properties.set(SONDE_KEY_UUID, {uuid});
  if (partition) device.properties.set(SONDE_KEY_PARTITION, {true});
  return device;
}

std::map<std::string, std::string> chips_by_key(std::vector<Device> devices) {
  match_physical_devices(devices);
  std::map<std::string, std::string> chips;
  for (const Device& device : devices) chips[device.key] = device.physical;
  return chips;
}

bool is_one_chip(const Device& one, const Device& other) {
  const auto chips = chips_by_key({one, other});
  return chips.at(one.key) == chips.at(other.key);
}

TEST(PhysicalDevices, MatchByAddressOrUuidHoweverSpelt) {
  EXPECT_TRUE(is_one_chip(route("a/0", "00000000:3B:00.0", ""), route("b/0", "3b:00.0", "")));
  EXPECT_TRUE(is_one_chip(route("a/0", "0000:3b:00.0", "AB-12"), route("b/0", "", "ab-12")));
  EXPECT_TRUE(is_one_chip(route("a/0", "0000:3b:00.0", "11"), route("a/1", "0000:3b:00.0", "22")));
  EXPECT_TRUE(
      is_one_chip(route("a/0", "0000:3b:00.0", "11", true), route("b/0", "0000:3b:00.0", "11")));
}

TEST(PhysicalDevices, NeverMatchByNameBlankIdOrContradictedUuid) {
  EXPECT_FALSE(is_one_chip(route("a/0", "", ""), route("b/0", "", "")));
  EXPECT_FALSE(
      is_one_chip(route("a/0", "0000:00:00.0", "00-00"), route("b/0", "0000:00:00.0", "00-00")));
  EXPECT_FALSE(is_one_chip(route("a/0", "0000:3b:00.0", "11"), route("b/0", "0001:3b:00.0", "11")));
  EXPECT_FALSE(is_one_chip(route("a/0", "", "11"), route("a/1", "", "11")));
}

TEST(PhysicalDevices, TheSlicesOfACardStayApart) {
  for (const auto& [one, other] : {std::pair{"11", "22"}, {"11", "11"}, {"", ""}}) {
    EXPECT_FALSE(is_one_chip(route("a/0", "0000:3b:00.0", one, true),
                             route("a/1", "0000:3b:00.0", other, true)))
        << one << " " << other;
  }
}

TEST(PhysicalDevices, RoutesFindTheirChipWhicheverIdTheyKnow) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Device> devices;
    for (const std::string chip : {"1", "2", "3", "4"}) {
      const std::string address = "0000:0" + chip + ":00.0";
      devices.push_back(route("m/" + chip, address, chip));
      for (const std::string backend : {"a/", "z/"}) {
        const auto knows = random() % 3;
        devices.push_back(route(backend + chip, knows != 0 ? address : "", knows != 1 ? chip : ""));
      }
    }
    std::ranges::shuffle(devices, random);

    for (const auto& [key, chip] : chips_by_key(devices))
      ASSERT_EQ(chip, "pci/0000:0" + key.substr(2) + ":00.0");
  }
}

TEST(PhysicalDevices, TheOrderOfDiscoveryNeverMatters) {
  std::mt19937 random(2);
  const auto any_of = [&](std::vector<std::string> choices) {
    return choices[random() % choices.size()];
  };
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Device> devices(8);
    for (std::size_t i = 0; i < devices.size(); ++i) {
      const std::string key = any_of({"a/", "b/", "c/"}) + std::to_string(i);
      const std::string address = any_of({"", "01:00.0", "0000:01:00.0", "0000:02:00.0"});
      const std::string uuid = any_of({"", "00", "11", "22", "33"});
      devices[i] = route(key, address, uuid, random() % 4 == 0);
    }
    const auto expected = chips_by_key(devices);

    std::ranges::shuffle(devices, random);

    ASSERT_EQ(chips_by_key(devices), expected) << "trial " << trial;
  }
}

}  // namespace
}  // namespace sonde::test

#pragma once

#include <gmock/gmock.h>

#include <boost/json.hpp>

#include "fakes/vulkan/fake.hpp"

namespace sonde::test {

class Vulkan : public testing::Test {
 protected:
  Vulkan() { sandbox.environment["SONDE_BACKENDS"] = "vulkan"; }

  void add_lavapipe() { add_vulkan_driver(sandbox, "lavapipe", lavapipe_library); }
  boost::json::array devices() const { return sandbox.json({"show"}).at("devices").as_array(); }
  // As the only driver's only device.
  boost::json::value replay(const std::string& description) {
    add_fake_vulkan(sandbox, "fake", description);
    return sandbox.json({"show", "--refresh"}).at("devices").at(0);
  }
  boost::json::value bench(const std::string& only) const {
    return device_in(sandbox.json({"bench", "vulkan:0", "--only", only}), "vulkan:0");
  }

  Sandbox sandbox;
};

template <class Row>
class VulkanWith : public Vulkan, public testing::WithParamInterface<Row> {};

inline std::string problems_in(const boost::json::value& answer) {
  return serialize(backend_in(answer, "vulkan").at("problems"));
}

inline void expect_properties(const boost::json::value& device, const boost::json::object& wanted) {
  for (const auto& [key, value] : wanted) EXPECT_EQ(property_of(device, key), value) << key;
}

inline void expect_verified(const boost::json::value& device,
                            const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto* measured = device.at("measurements").as_object().if_contains(name);
    EXPECT_TRUE(measured != nullptr && measured->at("verified") == true) << name;
  }
}

}  // namespace sonde::test

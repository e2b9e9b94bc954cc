#pragma once

#include <gmock/gmock.h>

#include <boost/json/serialize.hpp>

#include "fakes/cuda/fake.hpp"

namespace sonde::test {

using Json = boost::json::value;
using testing::HasSubstr;
using testing::Not;

// The recorded H100, on a machine whose /proc, /sys and /dev are empty until a test fills them.
class CudaTest : public testing::Test {
 protected:
  CudaTest() {
    sandbox.environment["SONDE_BACKENDS"] = "cuda";
    sandbox.environment["SONDE_SYSROOT"] = sandbox.path() / "root";
  }

  Json show() const { return sandbox.json({"show"}); }
  Json show_afresh() const { return sandbox.json({"show", "--refresh"}); }
  Json first_device() const { return device_in(show_afresh(), "cuda:0"); }
  // Whatever the exit status.
  Json answer_to(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    return sandbox.sonde(arguments).json();
  }

  static std::size_t count_in(const Json& answer) { return answer.at("devices").as_array().size(); }
  static Json state_in(const Json& answer) { return backend_in(answer, "cuda").at("state"); }
  static std::string problems_in(const Json& answer) {
    return serialize(backend_in(answer, "cuda").at("problems"));
  }
  static double figure_of(const Json& device, const std::string& key) {
    const Json value = property_of(device, key);
    EXPECT_TRUE(value.is_number()) << key;
    return value.is_number() ? value.to_number<double>() : 0;
  }

  static std::string attribute(const std::string& name) { return "cuDeviceGetAttribute." + name; }
  void play_capability(int capability) {
    fake.set({{attribute("COMPUTE_CAPABILITY_MAJOR"), std::to_string(capability / 10)},
              {attribute("COMPUTE_CAPABILITY_MINOR"), std::to_string(capability % 10)}});
  }
  // Puts a folder ahead of the fake's own.
  void prefer_libraries_in(const std::string& folder) {
    sandbox.environment["LD_LIBRARY_PATH"] = folder + ":" + FakeCuda::folder;
  }

  static constexpr const char* first_uuid = "11111111-2222-3333-4444-555555555555";
  static constexpr const char* second_uuid = "a1111111-2222-3333-4444-555555555555";

  Sandbox sandbox;
  FakeCuda fake{sandbox};
};

}  // namespace sonde::test

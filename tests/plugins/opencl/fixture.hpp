#pragma once

#include <gmock/gmock.h>

#include <boost/json/serialize.hpp>

#include "fakes/opencl/fake.hpp"

namespace sonde::test {

class OpenCl : public testing::Test {
 protected:
  OpenCl() { sandbox.environment["SONDE_BACKENDS"] = "opencl"; }

  void add_pocl(const std::string& name = "pocl") {
    add_opencl_driver(sandbox, name, pocl_library());
  }
  boost::json::array devices() const { return sandbox.json({"list"}).at("devices").as_array(); }
  // The only device of a driver that answers from `description`.
  boost::json::value device_from(const std::string& description) {
    add_fake_opencl(sandbox, "fake", description);
    return devices().at(0);
  }
  std::string driver_log() const { return read_file(sandbox.path() / "libfake.so.log"); }

  Sandbox sandbox;
};

inline std::string problems_in(const boost::json::value& answer) {
  return boost::json::serialize(backend_in(answer, "opencl").at("problems"));
}

}  // namespace sonde::test

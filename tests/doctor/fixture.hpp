#pragma once

#include <gmock/gmock.h>

#include <boost/json/serialize.hpp>

#include "support/sandbox.hpp"

namespace sonde::test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// A machine whose /proc, /sys and /dev are empty until a test fills them.
class Doctor : public testing::Test {
 protected:
  Doctor() { sandbox.environment["SONDE_SYSROOT"] = sandbox.path() / "tree"; }

  void write_card_file(const std::string& address, const std::string& name,
                       const std::string& text) const {
    sandbox.write("tree/sys/bus/pci/devices/" + address + "/" + name, text + "\n");
  }
  void add_card(const std::string& address, const std::string& vendor, const std::string& driver,
                const std::string& type = "0x030200") const {
    write_card_file(address, "vendor", vendor);
    write_card_file(address, "device", "0x2330");
    write_card_file(address, "class", type);
    if (driver.empty()) return;
    std::filesystem::create_symlink(
        "../../drivers/" + driver,
        sandbox.path() / "tree/sys/bus/pci/devices" / address / "driver");
  }

  // Each as "SEVERITY CAUSE SUBJECT: PROBLEM REMEDY", on a line of its own.
  std::string findings(int expected_status) const {
    const Outcome outcome = sandbox.sonde({"doctor", "--json"});
    EXPECT_EQ(outcome.status, expected_status) << outcome.out << outcome.err;
    const boost::json::value answer = outcome.json();
    EXPECT_EQ(answer.at("healthy"), expected_status == 0);
    std::string lines;
    for (const auto& finding : answer.at("findings").as_array()) {
      for (const auto& [name, value] : finding.as_object())
        lines.append(value.as_string()).append(name == "subject" ? ": " : " ");
      lines.back() = '\n';
    }
    return lines;
  }

  Sandbox sandbox;
};

}  // namespace sonde::test

// Registers Level Zero drivers in a sandbox, in place of the machine's own. description.hpp has the
// form of a description. The cards' figures are those of Intel's datasheets.
#pragma once

#include "support/sandbox.hpp"

namespace sonde::test {

// Behind the real loader. Gives the library's path.
inline std::string add_fake_levelzero(Sandbox& sandbox, const std::string& name,
                                      const std::string& description) {
  std::string library = sandbox.path() / name;
  sandbox.write(name + ".txt", description);
  if (std::filesystem::copy_file(SONDE_FAKE_LEVELZERO, library,
                                 std::filesystem::copy_options::skip_existing)) {
    std::string& drivers = sandbox.environment["ZE_ENABLE_ALT_DRIVERS"];
    drivers += (drivers.empty() ? "" : ",") + library;
  }
  return library;
}

inline std::string ip_line(unsigned architecture, unsigned release) {
  return "ip " + std::to_string(architecture << 22 | release << 14) + "\n";
}

// UUID 8680a056-0800-0000-0d00-000000000000, at 0000:0d:00.0.
inline const std::string arc_a770 = R"(card
name Intel(R) Arc(TM) A770 Graphics
id 0x56a0
bus 0x0d
eus 512
lanes 8
mhz 2400
dpas 1
memory 0x400000000
used 0x1000000
allocation 0xffff0000
cache 0x1000000
)" + ip_line(12, 55);

inline const std::string arc_b580 = R"(card
name Intel(R) Arc(TM) B580 Graphics
id 0xe20b
bus 0x03
eus 160
lanes 16
mhz 2850
dpas 1
f64 1
memory 0x300000000
allocation 0x300000000
cache 0x1200000
timer_bits 64
)" + ip_line(20, 1);

// The amounts are for each tile.
inline const std::string max_1550 = R"(card
name Intel(R) Data Center GPU Max 1550
id 0x0bd5
bus 0x29
tiles 2
eus 512
lanes 16
mhz 1600
dpas 1
f64 1
memory 0x1000000000
used 0x1000000
bytes_per_nanosecond 1638
image_side 0
allocation 0x1000000000
cache 0xcc00000
)" + ip_line(12, 60);

inline const std::string iris_xe = R"(card
name Intel(R) Iris(R) Xe Graphics
id 0x9a49
bus 0x01
integrated 1
eus 96
lanes 8
threads 7
mhz 1300
memory 0x380000000
allocation 0xffff0000
cache 0x3c0000
)" + ip_line(12, 0);

inline const std::string ai_boost = R"(card
name Intel(R) AI Boost
type 5
id 0x7d1d
hz 1400000000
bus 0x0b
integrated 1
zeDeviceGetModuleProperties 0x78000003
)";

}  // namespace sonde::test

// Puts a fake Mac in a sandbox. machine.hpp describes the lines, and later ones override earlier.
// The figures are those of such Macs, but were not recorded from any.
#pragma once

#include "support/sandbox.hpp"

namespace sonde::test {

inline std::string macos(int version = 15) {
  return "macos=" + std::to_string(version) + "\nbuild=24C101\nphysicalMemory=34359738368\n";
}

inline const std::string any_metal_gpu = R"([gpu]
maxThreadsPerThreadgroup=1024
maxThreadgroupMemoryLength=32768
memory=1073741824
)";

inline const std::string m2_max = any_metal_gpu + R"(name=Apple M2 Max
architecture=applegpu_g14s
families=1001 1002 1003 1004 1005 1006 1007 1008 2002 5001
hasUnifiedMemory=1
recommendedMaxWorkingSetSize=22906503168
maxBufferLength=17179869184
io.gpu-core-count=38
stat.In use system memory=436207616
stat.Device Utilization %=47
)";

inline const std::string intel_uhd_630 = any_metal_gpu + R"(name=Intel(R) UHD Graphics 630
families=2002 5001
hasUnifiedMemory=1
isLowPower=1
recommendedMaxWorkingSetSize=1610612736
maxBufferLength=1073741824
parent.vendor-id=<0x8086>
parent.device-id=<0x3E9B>
parent.pcidebug="0:2:0"
)";

inline const std::string radeon_pro_5500m = any_metal_gpu + R"(name=AMD Radeon Pro 5500M
families=2002 5001
recommendedMaxWorkingSetSize=4278190080
maxBufferLength=3758096384
maxThreadgroupMemoryLength=65536
parent.vendor-id=<0x1002>
parent.device-id=<0x7340>
parent.pcidebug="19:0:0"
parent.VRAM,totalMB=4096
stat.vramFreeBytes=2684354560
stat.GPU Activity(%)=12
stat.Temperature(C)=51
stat.Total Power(W)=20
stat.Core Clock(MHz)=89
)";

// Lines that make a GPU small enough for the host to do its work.
inline const std::string small_metal_gpu = "io.gpu-core-count=1\nmaxBufferLength=4194304\n";

// Gives the description's path. The fake's log is that with .log added.
inline std::string use_fake_metal(Sandbox& sandbox, const std::string& description) {
  sandbox.environment["LD_LIBRARY_PATH"] = SONDE_FAKE_METAL_DIR;
  return sandbox.environment["FAKE_METAL"] = sandbox.write("mac.txt", description);
}

}  // namespace sonde::test

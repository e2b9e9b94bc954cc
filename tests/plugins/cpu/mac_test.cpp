// The plugin describes a Mac from what its `sysctl -a` prints.
#include <gtest/gtest.h>

#include <boost/json/value.hpp>

#include "support/sandbox.hpp"

namespace sonde::test {
namespace {

// Ten performance cores in two clusters, and four efficiency cores.
constexpr const char* m4_pro = R"(machdep.cpu.brand_string: Apple M4 Pro
kern.osproductversion: 15.1
kern.osversion: 24B83
hw.machine: arm64
hw.memsize: 25769803776
hw.pagesize: 16384
hw.packages: 1
hw.cachelinesize: 128
hw.l1dcachesize: 65536
hw.nperflevels: 2
hw.perflevel1.name: Efficiency
hw.perflevel1.physicalcpu: 4
hw.perflevel1.logicalcpu: 4
hw.perflevel1.l1dcachesize: 65536
hw.perflevel1.l2cachesize: 4194304
hw.perflevel1.cpusperl2: 4
hw.perflevel0.name: Performance
hw.perflevel0.physicalcpu: 10
hw.perflevel0.logicalcpu: 10
hw.perflevel0.l1dcachesize: 131072
hw.perflevel0.l2cachesize: 16777216
hw.perflevel0.cpusperl2: 5
hw.optional.arm64: 1
hw.optional.arm.FEAT_FP16: 1
hw.optional.arm.FEAT_DotProd: 1
hw.optional.arm.FEAT_BF16: 1
hw.optional.arm.FEAT_I8MM: 1
hw.optional.arm.FEAT_SME: 1
vm.page_free_count: 1000
vm.page_purgeable_count: 20
vm.page_pageable_external_count: 4
)";

class MacProbe : public testing::Test {
 protected:
  MacProbe() {
    sandbox.environment["SONDE_BACKENDS"] = "cpu";
    sandbox.environment["SONDE_SYSROOT"] = sandbox.path() / "root";
  }

  boost::json::value play(const std::string& listing, const char* command = "show") const {
    sandbox.write("root/sysctl.txt", listing);
    return device_in(sandbox.json({command}), "cpu:0");
  }
  static void expect_properties(const boost::json::value& device,
                                const boost::json::object& wanted) {
    for (const auto& [key, value] : wanted) EXPECT_EQ(property_of(device, key), value) << key;
  }

  Sandbox sandbox;
};

TEST_F(MacProbe, ReportsEachPerformanceLevelAsAKindOfCore) {
  const auto device = play(m4_pro);
  EXPECT_EQ(device.at("name"), "Apple M4 Pro");
  expect_properties(device, {{"cpu.cores", 14},
                             {"cpu.kind.0.name", "Performance"},
                             {"cpu.kind.0.cores", 10},
                             {"cpu.kind.1.cpus", "10-13"},
                             {"cache.l1.bytes", 128 << 10},
                             {"cache.l2.bytes", 16 << 20},
                             {"cache.l2.count", 3},
                             {"cache.l2.line_bytes", 128},
                             {"cache.l3.bytes", nullptr},
                             {"memory.total_bytes", 24LL << 30},
                             {"driver.version", "15.1 (24B83)"},
                             {"feature.simd", "NEON"},
                             {"type.i8", "matrix"},
                             {"extension.sme", true},
                             {"extension.sve", nullptr},
                             {"theory.compute.f32", nullptr}});
  expect_properties(play(m4_pro, "status"), {{"memory.free_bytes", 16 << 20}});
}

TEST_F(MacProbe, AFeatureThatIsZeroIsAbsent) {
  expect_properties(play(m4_pro), {{"type.bf16", "matrix"}});
  expect_properties(play(std::string(m4_pro) + "hw.optional.arm.FEAT_BF16: 0"),
                    {{"type.bf16", "emulated"}, {"extension.bf16", nullptr}});
}

TEST_F(MacProbe, ReadsAnIntelMacWithoutLevelsAsAnEditorSavedIt) {
  expect_properties(play("\xEF\xBB\xBFhw.physicalcpu: 6\r\n\r\nhw.logicalcpu: 12\r\n"
                         "hw.l2cachesize: 262144\r\nhw.l3cachesize: 12582912\r\n"),
                    {{"cpu.cores", 6},
                     {"cpu.threads", 12},
                     {"cache.l2.count", 6},
                     {"cache.l3.count", 1},
                     {"cpu.kind.0.cores", nullptr},
                     {"memory.total_bytes", nullptr}});
}

TEST_F(MacProbe, RefusesAListingWithNoSaneCount) {
  sandbox.write("root/sysctl.txt", "hw.physicalcpu: 1\nhw.logicalcpu: 99999999999");
  const Outcome outcome = sandbox.sonde({"list"});
  EXPECT_TRUE(contains(outcome.out + outcome.err, "sysctl gives no number of CPUs")) << outcome.out;
}

}  // namespace
}  // namespace sonde::test

#include <cmath>

#include "conformance/checking.hpp"
#include "fixture.hpp"
#include "support/verified.hpp"

namespace sonde::test {
namespace {

namespace fs = std::filesystem;

class LevelZeroBench : public LevelZero {
 protected:
  Outcome bench(const std::string& ceilings) const {
    fs::remove(sandbox.path() / (driver_file + ".log"));
    return sandbox.sonde({"bench", "levelzero:0", "--only", ceilings, "--json"});
  }

  bool compiles() const {
    const Outcome outcome = bench("launch.latency");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return contains(driver_log(), "compile");
  }
};

TEST_F(LevelZeroBench, ThePluginConforms) {
  install(iris_xe + made_small + ai_boost);
  expect_conformance(sandbox, built("lib/sonde/plugins/levelzero.so"));
}

TEST_F(LevelZeroBench, CeilingsVerifyWithinTheAllocationLimit) {
  install(arc_a770 + made_small);
  expect_ceilings_verify(
      sandbox, {"levelzero:0", "--only", "compute.f*", "--only", "*.read", "--only", "transfer.*"},
      {"compute.f32", "compute.f16", "memory.read", "cache.l1.read", "cache.l2.read", "shared.read",
       "transfer.to_device", "transfer.to_host"});
  EXPECT_THAT(driver_log(), AllOf(HasSubstr("copy engine"), Not(HasSubstr("f64"))));
}

TEST_F(LevelZeroBench, TheDetailedCeilingsVerify) {
  install(arc_b580 + made_small);
  const auto ceilings = detailed_ceilings({"compute.i16", "compute.i8.multiply", "image.read"});
  expect_ceilings_verify(sandbox, only(ceilings, {"levelzero:0", "--full"}), ceilings);
}

TEST_F(LevelZeroBench, ACardWithoutImagesOrPeersIsOfferedNeither) {
  install(arc_a770 + made_small + "image_side 0\n" + arc_a770 + "bus 0x0e\n");
  expect_ceilings_verify(sandbox, only({"image.*", "transfer.*"}, {"levelzero:0", "--full"}),
                         {"transfer.to_host"});
  EXPECT_THAT(driver_log(), AllOf(Not(HasSubstr("image")), Not(HasSubstr("copy to"))));
}

TEST_F(LevelZeroBench, CopiesToAnotherCardThatHasRoomOrElseToAnotherTile) {
  const std::string card = max_1550 + made_small + "linked 1\n";
  const std::string both = card + card + "bus 0x3a\n";
  for (const auto& [description, copy] :
       {std::pair{both, "copy to bus 0x3a tile 0"},
        {both + "zeMemAllocDevice 0x70000003\n", "copy to bus 0x29 tile 1"}}) {
    install(description);
    const value device = bench("transfer.peer").json().at("devices").at(0);
    EXPECT_EQ(device.at("measurements").at("transfer.peer").at("verified"), true);
    EXPECT_THAT(driver_log(), HasSubstr(copy));
  }
}

TEST_F(LevelZeroBench, ATileOfACardIsMeasured) {
  sandbox.environment["ZE_FLAT_DEVICE_HIERARCHY"] = "COMPOSITE";
  install(max_1550 + made_small);
  expect_ceilings_verify(sandbox, {"levelzero:1", "--only", "compute.f64"}, {"compute.f64"});
}

TEST_F(LevelZeroBench, ACaseOverTheAllocationLimitIsRefused) {
  install(arc_a770 + made_small);
  const Outcome outcome = sandbox.sonde({"compare", "--op", "add", "--shape", "2000x2000"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("8 MiB"));
}

TEST_F(LevelZeroBench, TheMatrixKernelsSumRightlyInAModelOfEachWidth) {
  const std::string tiny = made_small + "eus 8\nthreads 1\n";
  install(arc_a770 + tiny + arc_b580 + tiny);
  expect_ceilings_verify(sandbox, {"levelzero:0", "--only", "matrix.*"},
                         {"matrix.f16", "matrix.bf16", "matrix.i8"});
  EXPECT_THAT(driver_log(), Not(HasSubstr("dpas16")));
  expect_ceilings_verify(sandbox, {"levelzero:1", "--only", "matrix.*"},
                         {"matrix.f16", "matrix.bf16", "matrix.i8", "matrix.tf32"});
}

TEST_F(LevelZeroBench, AGpuWithoutMatrixUnitsHasNoMatrixCeilings) {
  install(iris_xe + made_small);
  expect_ceilings_verify(sandbox, {"levelzero:0", "--only", "matrix.*", "--only", "launch.*"},
                         {"launch.latency"});
  EXPECT_THAT(driver_log(), Not(HasSubstr("dpas")));
}

// The fake's timer gives whole steps of 20 ms, which the host's clock never would.
TEST_F(LevelZeroBench, TimersOfEachUnitAndWidthGiveTheDevicesTime) {
  const std::string card = arc_a770 + made_small + "allocation 0x100000\nstep 20000\n";
  for (const std::string& description :
       {card + "timer_hz 19200000\ntimer_bits 32", card + "timer_hz 38400000\ntimer_bits 64",
        "api 0x10001\n" + card + "timer_hz 12500000\ntimer_bits 36"}) {
    install(description);
    const value device = bench("memory.write").json().at("devices").at(0);

    const double steps =
        (1 << 20) / measurement_of(device, "memory.write").to_number<double>() / 0.02;
    // The median of two samples may be half a step.
    EXPECT_NEAR(2 * steps, std::round(2 * steps), 1e-4) << description;
  }
}

TEST_F(LevelZeroBench, TheHostsClockStandsInForATimerThatIsMissingOrLaps) {
  const std::string card = arc_a770 + made_small + "allocation 0x100000\nstep 20000\n";
  for (const std::string& description : {card + "timer_hz 0", card + "timer_bits 16",
                                         "zeEventQueryKernelTimestamp 0x78000003\n" + card}) {
    install(description);
    const value device = bench("memory.write").json().at("devices").at(0);

    EXPECT_LT(measurement_of(device, "memory.write").to_number<double>(), (1 << 20) / 0.02);
  }
}

TEST_F(LevelZeroBench, ModulesAreKeptUntilDamagedRefusedOrTheDriverChanges) {
  install(arc_a770);
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());

  for (const fs::path& file : fs::recursive_directory_iterator(sandbox.path() / "cache")) {
    if (file.extension() == ".bin") fs::resize_file(file, fs::file_size(file) / 2);
  }
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());

  install("native_module 0x7800000f\n" + arc_a770);
  EXPECT_TRUE(compiles());
  install("build 33579\n" + arc_a770);
  EXPECT_TRUE(compiles());
}

TEST_F(LevelZeroBench, AFailureGivesItsReasonAndNoScore) {
  for (const auto& [fault, reason] :
       {std::pair{"kernel skip", "memory.write"},
        {"zeCommandQueueSynchronize crash", "SIGSEGV"},
        {"zeCommandQueueSynchronize 0x70000001", "ZE_RESULT_ERROR_DEVICE_LOST"},
        {"zeMemAllocDevice 0x70000003", "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"},
        {"zeModuleCreate 0x70000004", "backend compiler failed"},
        {"zeCommandListCreateImmediate 0x70010001", "ZE_RESULT_ERROR_NOT_AVAILABLE"}}) {
    install(arc_a770 + made_small + fault);
    const Outcome outcome = bench("memory.write");

    EXPECT_EQ(outcome.status, 1) << fault;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(reason));
    EXPECT_EQ(measurement_of(outcome.json().at("devices").at(0), "memory.write"), nullptr);
    EXPECT_THAT(driver_log(), Not(HasSubstr("BREACH")));
  }
}

}  // namespace
}  // namespace sonde::test

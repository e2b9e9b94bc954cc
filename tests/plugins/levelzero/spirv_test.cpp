// The SPIR-V that the plugin embeds: valid, within each device's means, and right when it runs.
#include <sonde/kit/kernels.hpp>
#include <sonde/operations.hpp>

#include "fixture.hpp"
#include "support/verified.hpp"

namespace sonde::test {
namespace {

namespace fs = std::filesystem;

TEST_F(LevelZero, EveryModuleIsValidAndUsesOnlyTheTypesThatItsKernelNeeds) {
  std::size_t portable = 0;
  for (const fs::path& file : fs::directory_iterator(built("plugins/levelzero/spirv"))) {
    if (file.extension() != ".spv") continue;
    SCOPED_TRACE(file.filename());
    const Outcome valid = sandbox.run({"spirv-val", "--target-env", "opencl2.2", file});
    EXPECT_EQ(valid.status, 0) << valid.out << valid.err;

    const kit::KernelInfo* kernel = kit::find_kernel(file.stem().string());
    portable += kernel != nullptr;
    const std::uint32_t needs = kernel != nullptr ? kernel->needs : 0;
    const std::string text = sandbox.run({"spirv-dis", file}).out;
    EXPECT_EQ(contains(text, "OpTypeFloat 64"), (needs & kit::needs_f64) != 0);
    EXPECT_TRUE(!contains(text, "OpCapability Float16\n") || (needs & kit::needs_f16) != 0);
    EXPECT_FALSE(contains(text, "OpExtension "));
  }
  EXPECT_EQ(portable, kit::kernels().size());
}

class LevelZeroOnPocl : public LevelZero {
 protected:
  void SetUp() override {
    const auto vendors = extra("pocl/etc/OpenCL/vendors");
    if (!vendors) GTEST_SKIP() << "the extras lack conda-forge's pocl-cpu, which takes SPIR-V";
    sandbox.environment["OCL_ICD_VENDORS"] = *vendors;
    sandbox.environment["POCL_CACHE_DIR"] = sandbox.path() / "pocl";
    install("run_on pocl\n" + arc_b580 + made_small + "dpas 0\nf16 0\nallocation 0x10000000\n");
  }
};

TEST_F(LevelZeroOnPocl, SomeCeilingsAndOperationsVerify) {
  expect_ceilings_verify(sandbox, {"levelzero:0", "--only", "compute.f32", "--only", "shared.read"},
                         {"compute.f32", "shared.read"});
  expect_operation_verifies(sandbox, "softmax", "f16", "5x70");
  EXPECT_THAT(driver_log(), HasSubstr("pocl sonde_softmax_f16"));
}

}  // namespace
}  // namespace sonde::test

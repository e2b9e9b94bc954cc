// The plugins that ship with Sonde are held to the same contract. Their own tests run every
// kernel, so a few cases do here.
#include "conformance/checking.hpp"

#ifdef SONDE_HAS_CUDA
#include "fakes/cuda/fake.hpp"
#endif
#ifdef SONDE_HAS_OPENCL
#include "fakes/opencl/fake.hpp"
#endif
#ifdef SONDE_HAS_VULKAN
#include "fakes/vulkan/fake.hpp"
#endif

namespace sonde::test {
namespace {

class Shipped : public testing::Test {
 protected:
  void expect_passes(const std::string& name, const char* cases = "launch.latency,sha256") const {
    const value answer =
        expect_conformance(sandbox, built("lib/sonde/plugins/" + name + ".so"), {"--only", cases});
    EXPECT_GE(answer.at("cases").as_int64(), 2) << answer;
  }

  Sandbox sandbox;
};

#ifdef SONDE_HAS_CPU
TEST_F(Shipped, CpuConforms) { expect_passes("cpu", "compute.f32,sha256,add"); }
#endif

#ifdef SONDE_HAS_CUDA
TEST_F(Shipped, CudaConforms) {
  FakeCuda(sandbox).shrink();
  expect_passes("cuda");
}
#endif

#ifdef SONDE_HAS_OPENCL
TEST_F(Shipped, OpenClConforms) {
  add_opencl_driver(sandbox, "pocl", pocl_library());
  expect_passes("opencl");
}
#endif

#ifdef SONDE_HAS_VULKAN
TEST_F(Shipped, VulkanConforms) {
  add_vulkan_driver(sandbox, "lavapipe", lavapipe_library);
  expect_passes("vulkan");
}
#endif

#if defined(SONDE_HAS_WEBGPU) && defined(SONDE_HAS_VULKAN)
TEST_F(Shipped, WebGpuConforms) {
  if (!extra("tools/lib/libwgpu_native.so")) GTEST_SKIP() << "needs wgpu-native from conda-forge";
  add_vulkan_driver(sandbox, "lavapipe", lavapipe_library);
  expect_passes("webgpu");
}
#endif

}  // namespace
}  // namespace sonde::test

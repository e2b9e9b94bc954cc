// Which code each processor gets. The fake checks every object against the card that it is for.
#include <numeric>
#include <set>
#include <sstream>

#include "fixture.hpp"

namespace sonde::test {
namespace {

class Code : public RocmTest {
 protected:
  Code() {
    fake.add(FakeRocm::small());
    fake.set({{"attribute.57", "128"}});
  }

  // With no processor in the topology, HIP's name counts.
  void play(const std::string& processor) {
    fake.put(0, FakeRocm::small(0));
    fake.set({{"target", processor}});
  }
};

TEST_F(Code, EveryProcessorThatClangKnowsHasAnEmbeddedObjectThatHip5Loads) {
  use_hip(5);
  std::istringstream known(
      sandbox.run({SONDE_CLANG, "--target=amdgcn", "-print-supported-cpus"}).err);
  int count = 0;
  for (std::string name; known >> name;) {
    if (!(name.starts_with("gfx9") || name.starts_with("gfx1")) || name.ends_with("generic"))
      continue;
    if (name == "gfx950" || name == "gfx1153" || name.starts_with("gfx125"))
      continue;  // Since clang 19.
    play(name);
    EXPECT_TRUE(measures("launch.latency")) << name;
    EXPECT_THAT(take_log(),
                testing::AllOf(HasSubstr("module " + name + "\n"), Not(HasSubstr("hiprtc"))))
        << name;
    ++count;
  }
  EXPECT_GE(count, 29);
}

TEST_F(Code, Rdna3RunsItsFloatChainsInWavesOf64AndTheRestInWavesOf32) {
  play("gfx1151");
  EXPECT_TRUE(measures("compute.f32"));
  EXPECT_TRUE(measures("compute.i32"));
  EXPECT_THAT(take_log(),
              testing::AllOf(HasSubstr("fma_chain_f32 wave64"), HasSubstr("mad_ring_i32 wave32")));
}

TEST_F(Code, EachProcessorGetsItsMatrixInstructionsAndNoFakedResult) {
  const std::map<std::string, std::string> kernels = {
      {"gfx906", ""},
      {"gfx1030", ""},
      {"gfx908", "mfma_bf16_k8 mfma_f16_k16 mfma_f32_k4 mfma_i8_k16 "},
      {"gfx90a", "mfma_bf16_k16 mfma_f16_k16 mfma_f32_k4 mfma_f64_k4 mfma_i8_k16 "},
      {"gfx942",
       "mfma_bf16_k16 mfma_f16_k16 mfma_f32_k4 mfma_f64_k4 mfma_fp8_k32 mfma_i8_k32 mfma_tf32_k8 "
       "smfmac_bf16_k32 smfmac_f16_k32 smfmac_fp8_k64 smfmac_i8_k64 "},
      {"gfx1100", "wmma_bf16_k16 wmma_f16_k16 wmma_i8_k16 "},
      {"gfx1201",
       "swmmac_bf16_k32 swmmac_f16_k32 swmmac_fp8_k32 swmmac_i8_k32 "
       "wmma_bf16_k16 wmma_f16_k16 wmma_fp8_k16 wmma_i8_k16 "}};
  for (const auto& [processor, expected] : kernels) {
    play(processor);
    sandbox.sonde({"bench", "rocm:0", "--only", "matrix.*", "--full", "--refresh"});
    std::set<std::string> launched;
    std::istringstream log(take_log());
    for (std::string line; std::getline(log, line);) {
      if (line.starts_with("cannot run ")) launched.insert(line.substr(11) + " ");
    }
    EXPECT_EQ(std::accumulate(launched.begin(), launched.end(), std::string()), expected);
    EXPECT_TRUE(probed().at("measurements").as_object().empty());
  }
}

// Copying the sums between kinds of register would take issue slots from the matrix units.
TEST_F(Code, NoOtherVectorInstructionIsInAMatrixKernelsLoop) {
  for (const std::string processor : {"gfx908", "gfx90a", "gfx942", "gfx1102", "gfx1200"}) {
    std::istringstream assembly(
        sandbox
            .run({SONDE_CLANG, "-x", "hip", "--offload-device-only", "-nogpuinc", "-nogpulib",
                  "--offload-arch=" + processor, "-std=c++17", "-O3", "-I", SONDE_KERNEL_DIR, "-S",
                  "-o", "-", SONDE_MATRIX_SOURCE})
            .out);
    int loops = 0;
    std::multiset<std::string> block;
    for (std::string word; assembly >> word;) {
      if (word.starts_with(".LBB") && word.ends_with(":")) block.clear();
      if (word.starts_with("v_")) block.insert(word);
      if (!word.starts_with("s_cbranch")) continue;
      const auto product = std::ranges::find_if(
          block, [](const std::string& name) { return contains(name, "_16x16x"); });
      if (product != block.end()) {
        EXPECT_EQ(block.count(*product), block.size()) << *product << " on " << processor;
        ++loops;
      }
      block.clear();
    }
    EXPECT_GE(loops, 3) << processor;
  }
}

TEST_F(Code, HiprtcServesANewerProcessorOnceAndAgainIfItsResultIsDamaged) {
  play("gfx1153");
  fake.set({{"compiles_as", "gfx1152"}});
  const auto compiles = [&] {
    EXPECT_TRUE(measures("launch.latency"));
    return contains(take_log(), "hiprtc gfx1153");
  };
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  for (const auto& entry : std::filesystem::recursive_directory_iterator(sandbox.path())) {
    if (entry.path().extension() == ".bin") std::filesystem::resize_file(entry, 200);
  }
  EXPECT_TRUE(compiles());
  use_hip(6);
  EXPECT_TRUE(compiles());

  bench("matrix.f16");
  EXPECT_THAT(take_log(), HasSubstr("cannot run wmma_f16_k16"));
}

TEST_F(Code, HiprtcStandsInWhereTheEmbeddedObjectIsRefused) {
  fake.set({{"fault.embedded", "209"}});
  use_hip(5);
  EXPECT_EQ(
      ask({"compare", "--op", "softmax", "--shape", "3x70"}).at("results").at(0).at("verified"),
      true);
  EXPECT_THAT(take_log(), HasSubstr("hiprtc gfx942:sramecc+:xnack-"));
}

TEST_F(Code, HiprtcAddsTheDotProductThatItsFamilyLacks) {
  play("gfx1012");
  EXPECT_TRUE(measures("compute.i8"));
  EXPECT_THAT(take_log(), HasSubstr("hiprtc gfx1012"));
}

TEST_F(Code, AProcessorThatNoCompilerKnowsSaysSo) {
  play("gfx1999");
  EXPECT_THAT(serialize(bench("launch.latency")), HasSubstr("compiling count for gfx1999 failed"));
}

}  // namespace
}  // namespace sonde::test

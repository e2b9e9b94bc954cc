// No Metal compiler runs on Linux. Clang reads the very text that the plugin hands to Metal, as C++
// for OpenCL: that checks its syntax, types and address spaces, but not its attributes.
#include <sonde/kit/kernels.hpp>

#include "fixture.hpp"
#include "metal/sources.hpp"

namespace sonde::test {
namespace {

class MetalLanguage : public testing::Test {
 protected:
  Outcome compile(const std::vector<std::string>& files) const {
    std::vector<std::string> command{SONDE_CLANG,
                                     "-xclcpp",
                                     "-cl-std=clc++2021",
                                     "--target=spir64",
                                     "-cl-no-stdinc",
                                     "-fsyntax-only",
                                     "-Werror",
                                     "-Wpre-c++17-compat",
                                     "-Wno-unknown-attributes",
                                     "-isystem",
                                     source("tests/plugins/metal/include")};
    command.insert(command.end(), files.begin(), files.end());
    return sandbox.run(command);
  }

  std::string file_of(const std::string& kernel, const std::string& more = "") const {
    return sandbox.write(kernel + ".metal", metal::kernel_source(kernel).text + more);
  }

  Sandbox sandbox;
};

TEST_F(MetalLanguage, EveryKernelThatAMacCanRunCompiles) {
  std::vector<std::string> files{file_of("tile_product_f32"), file_of("tile_product_f16"),
                                 file_of("tile_product_bf16")};
  for (const kit::KernelInfo& kernel : kit::kernels()) {
    if ((kernel.needs & ~metal::language_features) == 0)
      files.push_back(file_of(std::string(kernel.name)));
  }

  const Outcome outcome = compile(files);

  EXPECT_EQ(outcome.status, 0) << outcome.err.substr(0, 6000);
}

TEST_F(MetalLanguage, TheCheckRefusesWhatMetalWould) {
  ASSERT_EQ(compile({file_of("count")}).status, 0);
  for (const char* mistake :
       {"void f() { u32 thread = 0u; thread += 1u; }", "void f(double);",
        "void f(device u32* p) { threadgroup u32* q = p; }", "void f() { if constexpr (true) {} }",
        "u32x4 f(f32x4 x) { return x; }", "u32 quad(u32);",
        "void f(threadgroup u32* p) { sk_atomic_add(p[0], 1u); }",
        "f32 f(f32 x) { return sqrt(x); }"}) {
    EXPECT_EQ(compile({file_of("count", mistake)}).status, 1) << mistake;
  }
}

}  // namespace
}  // namespace sonde::test

// Whole hosts: the examples, and one with everything linked in.
#include "embedding/fixture.hpp"
#ifdef SONDE_FAKE_VULKAN
#include "fakes/vulkan/fake.hpp"
#endif

namespace sonde::test {
namespace {

TEST_F(Host, TheCExampleSelects) {
  EXPECT_EQ(sandbox.run({built("tests/embedding/examples/select_in_c")}).out,
            "fake:0 fast\n17179869184 bytes\n");
}

#ifdef SONDE_FAKE_VULKAN
TEST_F(Host, TheCxxExampleOpensLavapipeByItsNameAndACardByItsUuid) {
  sandbox.environment["SONDE_BACKENDS"] = "vulkan";
  const auto expect_opened = [&](const std::string& id, const char* key) {
    const value listed = property_of(device_in(sandbox.json({"show"}), id), key);
    const Outcome host = sandbox.run({built("tests/embedding/examples/open_vulkan")});
    EXPECT_EQ(host.out, "opened " + id + " as " + text_of(listed) + "\n") << host.err;
  };

  const std::string manifest = add_vulkan_driver(sandbox, "lavapipe", lavapipe_library);
  expect_opened("vulkan:0", SONDE_KEY_NAME);

  std::filesystem::remove(manifest);
  add_fake_vulkan(sandbox, "card", "discrete = true\nrun_on = " + lavapipe_library);
  expect_opened("vulkan:0", SONDE_KEY_UUID);
}
#endif

#ifdef SONDE_HAS_ONE_BINARY
TEST_F(Host, OneBinaryMeasuresWithNoPluginFileAndNoProcess) {
  sandbox.environment.erase("SONDE_BACKENDS");

  const Outcome host = sandbox.run({built("tests/embedding/one_binary")});

  ASSERT_EQ(host.status, 0) << host.err;
  const value measured = host.json().at("measured");
  EXPECT_THAT(column(measured.at("backends"), "name"), ElementsAre("abacus", "cpu"));
  EXPECT_EQ(state_of(measured, "abacus"), "ready");
  EXPECT_GT(figure_of(measured, "cpu:0", "compute.f32"), 0);
  EXPECT_EQ(host.json().at("had_child"), false);
  EXPECT_EQ(plugin.count("load"), 0);
}
#endif

}  // namespace
}  // namespace sonde::test

#include "core/fixture.hpp"

namespace sonde::test {
namespace {

TEST(Bench, GivesEachCeilingInItsOwnUnit) {
  Sandbox sandbox;
  const FakePlugin plugin(sandbox, "fake", fake_device("a") + "ceiling fake.widgets 3e9");

  const value answer = sandbox.json({"bench"});

  const value measured = device_in(answer, "fake:0").at("measurements");
  using Row = std::tuple<const char*, double, const char*, bool>;
  for (const auto& [name, figure, unit, own] : {Row{"compute.f32", 1e13, "op/s", false},
                                                {"memory.read", 1e12, "B/s", false},
                                                {"launch.latency", 5e-6, "s", false},
                                                {"fake.widgets", 3e9, "op/s", true}}) {
    EXPECT_THAT(figure_of(answer, "fake:0", name), about(figure)) << name;
    EXPECT_EQ(text_of(measured.at(name).at("unit")), unit);
    EXPECT_EQ(measured.at(name).as_object().contains("self_verified"), own) << name;
  }
  EXPECT_EQ(plugin.count("close"), plugin.count("open"));
  EXPECT_EQ(plugin.count("close_device"), 1);
}

}  // namespace
}  // namespace sonde::test

#include "snapshots/fixture.hpp"

namespace sonde::test {
namespace {

class Diff : public testing::Test {
 protected:
  std::string measured(const std::string& script, const std::string& name) const {
    gpu.script(script);
    node.json({"cache", "clear"});
    node.json({"bench"});
    node.json({"compare", "--op", "matmul", "--shape", "64x64x64"});
    return export_to(node, name);
  }
  Words between(const std::string& before, const std::string& after) const {
    return {"diff", measured(before, "before"), measured(after, "after")};
  }

  Sandbox node;
  FakePlugin gpu{node, "gpu", ""};
};

TEST_F(Diff, CountsNoDriftAndNothingInsideTheSpread) {
  const Words drift = between(fake_device("a"), fake_device("a", "discrete", 1.04e13, 0.951e12));
  EXPECT_EQ(node.json(drift).at("changed"), false);
  EXPECT_THAT(node.sonde(drift).out, HasSubstr("Nothing changed"));
  const Words rough = between(fake_device("a") + "jitter 0.06",
                              fake_device("a", "discrete", 1e13, 0.9e12) + "jitter 0.06");
  EXPECT_EQ(node.json(rough).at("changed"), false);
}

TEST_F(Diff, ShowsDriversPropertiesCeilingsAndTimings) {
  const Words command =
      between(fake_device("a") + "text driver.version 1\nflag feature.jit 1",
              fake_device("a", "discrete", 2e13, 0.9e12) + "text driver.version 2");
  const value device = node.json(command).at("devices").at(0);
  EXPECT_EQ(device.at("properties"), boost::json::parse(R"([
      {"name": "driver.version", "before": "1", "after": "2"},
      {"name": "feature.jit", "before": true, "after": null}])"));
  EXPECT_THAT(column(device.at("measurements"), "name"),
              ElementsAre("compute.f32", HasSubstr("matmul f32 64x64x64"), "memory.read"));
  EXPECT_THAT(node.sonde(command).out,
              testing::ContainsRegex("memory.read +1 TB/s +900 GB/s +10% slower"));
}

TEST_F(Diff, FollowsCardsWhoseOrdinalsMove) {
  const value changes = node.json(between(fake_device("a") + fake_device("b", "discrete", 5e12),
                                          fake_device("b", "discrete", 5e12) + fake_device("c")));
  EXPECT_THAT(column(changes.at("removed"), "key"), ElementsAre("gpu/a"));
  EXPECT_THAT(column(changes.at("added"), "key"), ElementsAre("gpu/c"));
  EXPECT_THAT(changes.at("devices").as_array(), IsEmpty());
}

TEST_F(Diff, PairsTheCardsOfSiblingNodes) {
  const std::string named = "text device.name Card\n";
  const value changes = node.json(
      between(fake_device("a") + named, fake_device("b", "discrete", 1e13, 5e11) + named));
  EXPECT_THAT(changes.at("removed").as_array(), IsEmpty());
  EXPECT_THAT(column(changes.at("devices").at(0).at("measurements"), "name"),
              ElementsAre("memory.read"));
}

TEST_F(Diff, SetsAsideWhatOtherWorkSlowed) {
  const Words command = between(fake_device("a"), fake_device("a", "discrete", 1e13, 5e11));
  node.write("after",
             replaced(read_file(command[2]), "\"verified\"", R"("disturbed":true,"verified")"));
  const value changes = node.json(command);
  EXPECT_EQ(changes.at("changed"), false);
  EXPECT_THAT(column(changes.at("devices").at(0).at("disturbed"), "name"),
              ElementsAre("memory.read"));
}

TEST_F(Diff, ShowsFaultsLostFiguresAndNewProblems) {
  const std::string before = measured(fake_device("a"), "before");
  const auto changed = [&](const auto& change) {
    value content = boost::json::parse(read_file(before));
    change(content, content.at("devices").at(0).as_object());
    const Words command{"diff", before, node.write("after", boost::json::serialize(content))};
    EXPECT_EQ(node.json(command).at("changed"), true);
    return node.sonde(command).out;
  };
  EXPECT_THAT(changed([](value&, boost::json::object& card) {
                card["failures"] = boost::json::object{{"compute.f32", "wrong output"}};
                card["faults"] = boost::json::array{"compute.f32"};
              }),
              testing::ContainsRegex("compute.f32 +no fault +failed +wrong output"));
  EXPECT_THAT(changed([](value&, boost::json::object& card) { card.erase("measurements"); }),
              testing::ContainsRegex("memory.read +1 TB/s +.none."));
  EXPECT_THAT(changed([](value& all, boost::json::object&) {
                all.at("backends").at(0).at("problems").as_array().emplace_back("a card is gone");
              }),
              HasSubstr("now with: a card is gone"));
}

TEST_F(Diff, ShowsABackendThatFailedAndNamesABadFile) {
  const std::string before = measured(fake_device("a"), "before");
  gpu.script("on probe crash");
  EXPECT_THAT(shell(node, "$0 export | $0 diff " + before + " -").out,
              HasSubstr("ready, now failed"));
  const Outcome refused = node.sonde({"diff", before, node.write("bad", "{")});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("bad: it is cut short"));
  EXPECT_EQ(node.sonde({"diff", before}).status, 2);
}

}  // namespace
}  // namespace sonde::test

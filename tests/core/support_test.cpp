// Support levels, tiers and races, through `ops` and `compare --op`.
#include <sonde/report.hpp>

#include "core/fixture.hpp"

namespace sonde::test {
namespace {

class SupportTable : public testing::Test {
 protected:
  static value cell(const value& answer, std::string_view operation, const char* id = "fake:0") {
    for (const value& row : answer.at("operations").as_array()) {
      if (text_of(row.at("name")) == operation) return row.at("devices").at(id);
    }
    return nullptr;
  }

  Sandbox sandbox;
  FakePlugin plugin{sandbox, "fake", fake_device("a")};
};

TEST(Race, ADisturbedRunIsMarkedThoughItIsNotTheFastest) {
  Support cell{
      .level = Level::native, .verified = true, .seconds = 0.001, .implementation = "quick"};
  cell.implementations = {{"quick", 0.001}, {"slow", 0.002}};
  const auto text = [&] {
    return report(SupportRow{{"matmul", DataType::f32, {8, 8, 8}}, {{"fake:0", cell}}},
                  Format::text);
  };
  EXPECT_THAT(text(), Not(HasSubstr("*")));
  cell.implementations.back().disturbed = true;
  EXPECT_THAT(text(), testing::ContainsRegex("ms\\* +slow"));
  EXPECT_THAT(text(), testing::ContainsRegex("[Dd]isturbed"));
}

TEST_F(SupportTable, HasEveryOperationWithoutOpeningADevice) {
  const value answer = sandbox.json({"ops"});

  std::map<std::string, int> counts;
  for (const std::string& category : column(answer.at("operations"), "category"))
    ++counts[category];
  EXPECT_EQ(counts,
            (std::map<std::string, int>{
                {"ml", 22}, {"crypto", 7}, {"zk", 4}, {"fhe", 4}, {"lattice", 5}, {"dex", 3}}));
  EXPECT_EQ(cell(answer, "matmul").at("verified"), false);
  EXPECT_EQ(cell(answer, "bls_verify").at("source"), "derived");
  EXPECT_EQ(plugin.count("open_device"), 0);
}

TEST_F(SupportTable, FollowsTheTypesUnlessThePluginDeclaresOtherwise) {
  using Row = std::tuple<const char*, const char*, const char*>;
  for (const auto& [lines, level, source] :
       {Row{"text type.f16 native", "native", "derived"},
        {"text type.f16 matrix", "native", "derived"},
        {"text type.f16 storage", "emulated", "derived"},
        {"text type.f16 none", "unsupported", "derived"},
        {"", "unsupported", "derived"},
        {"text type.f16 native\nflag device.software 1", "emulated", "derived"},
        {"text type.f16 native\ntext device.unusable no access", "unsupported", "reported"},
        {"text type.f16 native\ntext device.kind accelerator", "unsupported", "reported"},
        {"text device.kind accelerator\ntext operation.matmul native", "native", "reported"},
        {"text operation.matmul native\ntext operation.matmul.f16 unsupported", "unsupported",
         "reported"}}) {
    plugin.script(fake_device("a") + lines);
    const value support = cell(sandbox.json({"ops", "--dtype", "half"}), "matmul");
    EXPECT_EQ(support.at("support"), level) << lines;
    EXPECT_EQ(support.at("source"), source) << lines;
  }
}

TEST_F(SupportTable, ATierIsAShareOfTheDevicesOwnRooflineAndIsKept) {
  const std::vector<std::pair<std::string, const char*>> rates = {
      {"9e12", "optimal"}, {"5e12", "good"}, {"2e12", "fair"}, {"5e11", "poor"}};
  std::string script = "ceiling compute.f32 1e13\nceiling memory.read 1e12\n";
  for (const auto& [rate, tier] : rates)
    script.append("device ").append(tier).append("\nmatmul f32 ").append(rate).append("\n");
  plugin.script(script);

  const value measured = sandbox.json({"ops", "--measure"});
  const value remembered = sandbox.json({"ops"});

  for (std::size_t i = 0; i < rates.size(); ++i) {
    for (const value& answer : {measured, remembered}) {
      const value support = cell(answer, "matmul", ("fake:" + std::to_string(i)).c_str());
      EXPECT_EQ(support.at("tier"), rates[i].second);
      EXPECT_EQ(support.at("verified"), true);
      EXPECT_THAT(support.at("seconds").as_double(),
                  about(2.0 * 512 * 512 * 512 / std::stod(rates[i].first)));
    }
  }
  EXPECT_EQ(cell(measured, "relu").at("verified"), false);
  EXPECT_FALSE(cell(measured, "relu").as_object().contains("tier"));
}

TEST_F(SupportTable, AWrongKernelIsUnsupportedAndFailsTheRun) {
  sandbox.json({"ops", "--measure"});
  plugin.live("wrong f32");

  EXPECT_EQ(sandbox.sonde({"ops", "--measure"}).status, 1);

  const value support = cell(sandbox.json({"ops"}), "matmul");
  EXPECT_EQ(support.at("support"), "unsupported");
  EXPECT_THAT(text_of(support.at("reason")), HasSubstr("wrong output"));
}

TEST_F(SupportTable, ARaceGivesEachDeviceThatCannotRunItsOwnReason) {
  const std::vector<std::pair<std::string, const char*>> losers = {
      {"matmul f16 9e14\nwrong", "wrong output"},
      {"matmul f16 9e14\non run crash", "SIGSEGV"},
      {"matmul f16 9e14\non open return 4 it needs 9 GiB", "it needs 9 GiB"},
      {"matmul f16 9e14\non open_device return 5 owned", "busy"},
      {"matmul f16 9e14\nreal theory.matrix.f16 1e14 1", "impossible rate"},
      {"text type.f16 none", "no f16"},
      {"text type.f16 native", "no kernel"}};
  std::string script =
      "device slow\nmatmul f16 1e12\ndevice fast\nmatmul f16 1e12\nmatmul f16 4e12 tuned\n";
  for (std::size_t i = 0; i < losers.size(); ++i)
    script += "device " + std::to_string(i) + "\n" + losers[i].first + "\n";
  plugin.script(script);

  const value answer =
      sandbox.json({"compare", "--op", "matmul", "--dtype", "f16", "--shape", "100x200x51"});

  const value& results = answer.at("results");
  EXPECT_EQ(answer.at("fastest"), "fake:1");
  EXPECT_EQ(results.at(1).at("implementation"), "tuned");
  EXPECT_THAT(results.at(1).at("seconds").as_double(), about(2.0 * 100 * 200 * 51 / 4e12));
  for (std::size_t i = 0; i < losers.size(); ++i)
    EXPECT_THAT(text_of(results.at(2 + i).at("error")), HasSubstr(losers[i].second));
}

TEST_F(SupportTable, ARaceThatNobodyCanRunHasStatusOne) {
  const Outcome outcome =
      sandbox.sonde({"compare", "--op", "matmul", "--implementation", "other", "--json"});

  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json().at("fastest"), nullptr);
  EXPECT_THAT(outcome.out, HasSubstr("no implementation named other"));
}

}  // namespace
}  // namespace sonde::test

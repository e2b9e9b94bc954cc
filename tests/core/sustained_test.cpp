#include "core/fixture.hpp"

namespace sonde::test {
namespace {

value held_in(const value& answer, const char* ceiling) {
  return device_in(answer, "fake:0").at("sustained").at(ceiling);
}

TEST(Sustained, ShowsTheFallAndTheDriversReason) {
  Sandbox sandbox;
  const FakePlugin plugin(sandbox, "fake",
                          fake_device("a") + "ceiling matrix.f16 8e14\ntired 0.75\n" +
                              "status text status.throttling power cap");

  const value answer = sandbox.json({"bench", "--sustained", "1"});

  const value held = held_in(answer, "matrix.f16");
  EXPECT_THAT(held.at("burst").to_number<double>(), about(8e14));
  EXPECT_THAT(held.at("steady").to_number<double>(), about(6e14));
  EXPECT_THAT(held.at("fall").to_number<double>(), about(0.25));
  EXPECT_EQ(text_of(held.at("reason")), "power cap");
  EXPECT_EQ(device_in(answer, "fake:0").at("sustained").as_object().size(), 1);
  EXPECT_THAT(figure_of(sandbox.json({"list"}), "fake:0", "matrix.f16"), about(8e14));
  EXPECT_THAT(sandbox.sonde({"bench", "--sustained", "1"}).out,
              AllOf(HasSubstr("800 Top/s in a burst, 600 Top/s steady, a fall of 25%"),
                    HasSubstr("Reason: power cap")));
}

TEST(Sustained, InventsNoReason) {
  Sandbox sandbox;
  const FakePlugin plugin(sandbox, "fake", fake_device("a"));
  const std::vector<std::string> command{"bench", "--sustained", "1", "--only", "launch.latency"};
  EXPECT_FALSE(held_in(sandbox.json(command), "launch.latency").as_object().contains("reason"));

  plugin.live("tired 0.5");
  const value held = held_in(sandbox.json(command), "launch.latency");
  EXPECT_THAT(held.at("fall").to_number<double>(), about(0.5));
  EXPECT_EQ(text_of(held.at("reason")), "the driver gives none");
}

TEST(Sustained, ACrashUnderLoadIsAFailure) {
  Sandbox sandbox;
  const FakePlugin plugin(sandbox, "fake", fake_device("a") + "exhausted");
  const Outcome outcome = sandbox.sonde({"bench", "--sustained", "1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("of load: crashed"), Not(HasSubstr("steady"))));
}

TEST(Sustained, RefusesATimeThatMakesNoSense) {
  Sandbox sandbox;
  const FakePlugin plugin(sandbox, "fake", fake_device("a"));
  for (const char* seconds : {"0", "0.1", "-3", "1e9", "inf", "nan"})
    EXPECT_EQ(sandbox.sonde({"bench", "--sustained", seconds}).status, 2) << seconds;
}

}  // namespace
}  // namespace sonde::test

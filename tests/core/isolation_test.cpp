// What a bad plugin or driver can and cannot cost.
#include <dlfcn.h>

#include "core/fixture.hpp"

namespace sonde::test {
namespace {

class Isolation : public testing::Test {
 protected:
  Sandbox sandbox;
  FakePlugin bad{sandbox, "bad", ""};
  FakePlugin good{sandbox, "good", fake_device("a")};
};

TEST_F(Isolation, AFailureCostsOnlyItsOwnBackendAndHasAReason) {
  using Row = std::pair<const char*, const char*>;
  for (const auto& [script, reason] :
       {Row{"on load crash", "signal 11 (SIGSEGV)"},
        {"on entry crash", "SIGSEGV"},
        {"on parts crash", "SIGSEGV"},
        {"on probe crash", "SIGSEGV"},
        {"device a\ndevice b\non describe crash", "SIGSEGV"},
        {"on probe fork\non probe crash", "SIGSEGV"},
        {"on probe exit 0", "exited with status 0 without an answer"},
        {"on probe print no licence\non probe exit 1",
         "status 1 without an answer; its last output was: no licence"},
        {"on probe abort", "SIGABRT"},
        {"on probe throw out of handles", "out of handles"},
        {"on parts return 1 no manifest", "no manifest"},
        {"device a\ndevice b\non describe return 1 error 999", "error 999"},
        {"on probe return 77", "status 77"},
        {"device a\non probe garble rubbish", "garbled"},
        {"device a\non probe garble {\"status\":0}", "garbled"},
        {"device a\non probe garble [[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]", "garbled"},
        {"device a\non probe flood", "larger than 16 MiB"}}) {
    SCOPED_TRACE(script);
    bad.script(script);

    const value answer = sandbox.json({"list", "--refresh"});

    EXPECT_THAT(ids_in(answer), ElementsAre("good:0"));
    EXPECT_EQ(state_of(answer, "bad"), "failed");
    EXPECT_THAT(problems_of(answer, "bad"), HasSubstr(reason));
  }
}

TEST_F(Isolation, AStuckBackendTimesOutOnceAndASlowOneIsFound) {
  bad.script("on probe hang");
  good.script("on probe sleep 0.3\ndevice a");

  for (int call = 0; call < 2; ++call) {
    const value answer = sandbox.json({"list", "--timeout", "2"});
    EXPECT_THAT(ids_in(answer), ElementsAre("good:0"));
    EXPECT_THAT(problems_of(answer, "bad"), HasSubstr("timed out after 2 s"));
  }

  ASSERT_EQ(bad.count("probe"), 1);
  EXPECT_FALSE(is_running(bad.calls("probe")[0].process));
}

TEST_F(Isolation, ALongerDeadlineIsGivenItsChanceAtOnce) {
  bad.script("on probe sleep 1\ndevice a");
  sandbox.environment["SONDE_TIMEOUT"] = "0.6";
  ASSERT_EQ(state_of(sandbox.json({"list"}), "bad"), "failed");

  EXPECT_EQ(state_of(sandbox.json({"list", "--timeout", "60"}), "bad"), "ready");
}

TEST_F(Isolation, ChatterGoesOnlyToTheLog) {
  bad.script("on probe print hello\\x1b[31m\non probe chatter\ndevice a");

  const Outcome quiet = sandbox.sonde({"list", "--json"});
  sandbox.environment["SONDE_LOG"] = "debug";
  const Outcome logged = sandbox.sonde({"list", "--json", "--refresh"});

  EXPECT_THAT(ids_in(quiet.json()), ElementsAre("bad:0", "good:0"));
  EXPECT_EQ(quiet.err, "");
  EXPECT_THAT(ids_in(logged.json()), ElementsAre("bad:0", "good:0"));
  EXPECT_TRUE(contains(logged.err, "hello\\x1b[31m"));
  EXPECT_FALSE(contains(logged.err, "\x1b"));
}

TEST_F(Isolation, OddTextIsValidJsonWhetherProbedOrRemembered) {
  bad.script("device a\ntext device.name \"q\"\\x0a\\xff\\xc3\ntext bad.long " +
             std::string(6000, 'n'));

  for (int call = 0; call < 2; ++call) {
    const value device = device_in(sandbox.json({"list"}), "bad:0");
    EXPECT_EQ(text_of(device.at("name")), "\"q\"\n\uFFFD\uFFFD");
    EXPECT_EQ(text_of(property_of(device, "bad.long")).size(), 4096U);
  }
}

TEST_F(Isolation, NothingThatADriverStartedIsLeftRunning) {
  bad.script("on probe take_over\non probe fork\non probe sleep 0.1\ndevice a");

  EXPECT_EQ(state_of(sandbox.json({"list"}), "bad"), "ready");

  EXPECT_FALSE(is_running(bad.calls("probe").at(0).process));
  for (const auto& child : bad.calls("forked"))
    EXPECT_TRUE(eventually([&] { return !is_running(child.process); }));
}

// Shell commands that wait until the plugin has logged the stage.
std::string until_logged(const FakePlugin& plugin, const std::string& stage) {
  return "until grep -qs '^" + stage + " ' " + plugin.path().native() +
         ".log; do sleep 0.01; done; ";
}

TEST_F(Isolation, NoWorkerOutlivesAKilledHost) {
  using Row = std::pair<const char*, const char*>;
  for (const auto& [script, stage] :
       {Row{"on load hang", "load"}, {"on probe fork\non probe hang", "forked"}}) {
    bad.script(script);

    shell(sandbox, R"("$0" list & )" + until_logged(bad, stage) + "kill -KILL $!");

    const int process = bad.calls(stage).back().process;
    EXPECT_TRUE(eventually([&] { return !is_running(process); })) << script;
  }
}

TEST_F(Isolation, AnAnswerThatCameWhileTheHostWasStoppedCounts) {
  std::string script = "on probe sleep 0.2\ndevice a\n";
  for (int i = 0; i < 20; ++i)
    script += "text bad.p" + std::to_string(i) + " " + std::string(4000, 'n') + "\n";
  bad.script(script);

  const Outcome outcome = shell(sandbox, R"("$0" list --json --backends bad --timeout 2 & )" +
                                             until_logged(bad, "probe") +
                                             "kill -STOP $!; sleep 2.1; kill -CONT $!; wait");

  EXPECT_EQ(state_of(outcome.json(), "bad"), "ready");
}

TEST_F(Isolation, EachPluginHasAProcessOfItsOwnAndListingOpensNoDevice) {
  sandbox.json({"list"});

  EXPECT_NE(bad.calls("load").at(0).process, good.calls("load").at(0).process);
  EXPECT_EQ(good.count("open_device"), 0);
  EXPECT_EQ(good.count("status"), 0);
}

TEST_F(Isolation, AHostMayLoadAndUnloadTheLibraryOverAndOver) {
  good.script("on probe take_over\ndevice a");
  const auto descriptors = entries_in("/proc/self/fd");

  for (int i = 0; i < 100; ++i) {
    void* guest = dlopen(built("tests/core/guest.so").c_str(), RTLD_NOW);
    ASSERT_NE(guest, nullptr) << dlerror();
    const auto count =
        reinterpret_cast<int (*)(const char*, const char*)>(dlsym(guest, "count_devices"));
    ASSERT_EQ(count(sandbox.path().c_str(), "good"), 1);
    dlclose(guest);
  }

  EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
  EXPECT_TRUE(eventually([] { return entries_in("/proc/self/task") == 1; }));
}

TEST_F(Isolation, AnExcludedBackendIsNeverLoaded) {
  EXPECT_THAT(column(sandbox.json({"list", "--backends", "Good"}).at("backends"), "name"),
              ElementsAre("good"));
  EXPECT_EQ(bad.count("load"), 0);
}

TEST_F(Isolation, OneBadDriverIsNamedAndHidesNoHealthyOne) {
  for (const std::string action : {"crash", "exit 0", "return 1 broken", "hang"}) {
    SCOPED_TRACE(action);
    std::string script = "part first.json\npart healthy.json\npart last.json\n";
    for (const char* part : {"first.json", "last.json"})
      script.append("when PART=").append(part).append("\non probe ").append(action).append("\n");
    bad.script(script + "when PART=healthy.json\n" + fake_device("a"));

    // The parts share one deadline, which the healthy one would miss if it had to wait its turn.
    const value answer = sandbox.json({"list", "--timeout", "2"});

    EXPECT_THAT(ids_in(answer), ElementsAre("bad:0", "good:0"));
    EXPECT_EQ(state_of(answer, "bad"), "ready");
    EXPECT_THAT(
        problems_of(answer, "bad"),
        AllOf(HasSubstr("first.json: "), HasSubstr("last.json: "), Not(HasSubstr("healthy"))));
  }
  EXPECT_THAT(figure_of(sandbox.json({"bench", "bad:0", "--timeout", "2"}), "bad:0", "compute.f32"),
              about(1e13));
}

TEST_F(Isolation, OneBadDeviceIsAProblemBesideTheHealthyOnes) {
  bad.script("device a 0\nproblem device 1 fell off the bus\ndevice c 2");

  const value answer = sandbox.json({"list"});

  EXPECT_THAT(ids_in(answer), ElementsAre("bad:0", "bad:2", "good:0"));
  EXPECT_THAT(problems_of(answer, "bad"), HasSubstr("fell off the bus"));
}

TEST_F(Isolation, NoDriverIsNotAFailure) {
  bad.script("on probe return 2 libbad was not found");
  good.script("");

  const value answer = sandbox.json({"list"});

  EXPECT_THAT(column(answer.at("backends"), "state"), ElementsAre("absent", "absent"));
  EXPECT_THAT(problems_of(answer, "bad"), HasSubstr("libbad was not found"));
  EXPECT_THAT(problems_of(answer, "good"), HasSubstr("no device"));
}

}  // namespace
}  // namespace sonde::test

// What the health check for Slurm decides, between stand-ins for sonde and scontrol.
// scripts/release-check runs it between the real ones.
#include "exports/machines.hpp"

namespace sonde::test {
namespace {

using testing::IsEmpty;

class HealthCheck : public testing::Test {
 protected:
  HealthCheck() {
    stand_in("sonde", R"sh(printf '%s\n' "$@" >~/asked; cat ~/answer; exit "$(cat ~/status)")sh");
    stand_in("scontrol", R"sh([ "$1" = show ] && exec cat ~/node; printf '%s\0' "$@" >~/update)sh");
    stand_in("logger", R"(echo "$*" >&2)");
    sandbox.environment["PATH"].insert(0, (sandbox.path() / "bin:").native());
    sandbox.environment["SLURMD_NODENAME"] = "n1";
    node_is("IDLE", "");
  }

  void stand_in(const std::string& name, const std::string& commands) const {
    std::filesystem::permissions(sandbox.write("bin/" + name, "#!/bin/sh\n" + commands + "\n"),
                                 std::filesystem::perms::owner_all);
  }

  void node_is(const std::string& state, const std::string& reason) const {
    sandbox.write("node", "NodeName=n1 Arch=x86_64\n   State=" + state + " ThreadsPerCore=1\n" +
                              (reason.empty() ? "" : "   Reason=" + reason + " [root@2027]\n"));
  }

  // The arguments of the update that it asks of scontrol, if any.
  std::vector<std::string> after(int status, const std::string& answer = "") {
    sandbox.write("status", std::to_string(status));
    sandbox.write("answer", answer);
    const std::string update = sandbox.write("update", "");
    outcome = sandbox.run({source("integrations/slurm/health-check"), "--min", "a b=1"});
    return split(read_file(update), std::string_view("\0", 1));
  }

  std::string own_reason(const std::string& answer = "cuda:1 is slow\n") {
    node_is("IDLE", "");
    return after(1, answer).at(3).substr(std::strlen("Reason="));
  }

  Sandbox sandbox;
  Outcome outcome;
};

TEST_F(HealthCheck, LeavesAHealthyNodeAlone) {
  EXPECT_THAT(after(0, "all is well\n"), IsEmpty());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_file(sandbox.path() / "asked"), "check\n--budget\n35\n--min\na b=1\n");
}

TEST_F(HealthCheck, DrainsWithEveryShortfall) {
  node_is("ALLOCATED", "");
  EXPECT_THAT(after(1, "cuda:1 is slow\n7 GPUs, not 8\n"),
              ElementsAre("update", "NodeName=n1", "State=DRAIN",
                          StartsWith("Reason=sonde: cuda:1 is slow; 7 GPUs, not 8 #")));
  EXPECT_THAT(after(124), Contains(HasSubstr("did not finish")));
}

TEST_F(HealthCheck, DoesNothingWithoutAVerdict) {
  for (const std::string& reason : {std::string(), own_reason()}) {
    node_is(reason.empty() ? "IDLE" : "IDLE+DRAIN", reason);
    for (const int status : {1, 2, 127}) {
      EXPECT_THAT(after(status), IsEmpty());
      EXPECT_EQ(outcome.status, status);
      EXPECT_THAT(outcome.err, HasSubstr("no verdict"));
    }
  }
}

TEST_F(HealthCheck, DoesNothingWhileTheControllerIsSilent) {
  std::filesystem::remove(sandbox.path() / "node");
  EXPECT_THAT(after(1, "cuda:1 is slow\n"), IsEmpty());
  EXPECT_NE(outcome.status, 0);
}

TEST_F(HealthCheck, UndoesItsOwnDrainOnlyOnAnIdleNode) {
  const std::string reason = own_reason();
  for (const char* state : {"IDLE+DRAIN", "IDLE+CLOUD+DRAIN"}) {
    node_is(state, reason);
    EXPECT_THAT(after(0), ElementsAre("update", "NodeName=n1", "State=UNDRAIN"));
    EXPECT_THAT(after(1, "still slow\n"), IsEmpty());
  }
  for (const char* state : {"MIXED+DRAIN", "ALLOCATED+DRAIN", "DOWN+DRAIN", "IDLE+COMPLETING+DRAIN",
                            "IDLE+DRAIN+REBOOT_REQUESTED"}) {
    node_is(state, reason);
    EXPECT_THAT(after(0), IsEmpty()) << state;
  }
}

TEST_F(HealthCheck, KeepsItsDrainUntilTheDeviceHasBeenMeasuredAgain) {
  node_is("IDLE+DRAIN", own_reason("cuda:12 is slow\n"));
  EXPECT_THAT(after(0, "Nothing falls short\nNot checked: cuda:12 is busy\n"), IsEmpty());
  EXPECT_THAT(after(0, "Nothing falls short\nNot checked: cuda:1: no time\n"),
              Contains("State=UNDRAIN"));
}

TEST_F(HealthCheck, NeverTouchesAnAdministratorsReason) {
  const std::string own = own_reason();
  for (const std::string& reason :
       std::vector<std::string>{"new fans", "sonde: cuda:1 is slow", own + ", so replace it"}) {
    node_is("IDLE+DRAIN", reason);
    EXPECT_THAT(after(0), IsEmpty()) << reason;
    EXPECT_THAT(after(1, "cuda:1 is slow\n"), IsEmpty()) << reason;
  }
}

TEST_F(HealthCheck, HostileTextStaysOneReasonThatItKnowsAgain) {
  std::mt19937 random(1);
  for (int round = 0; round < 12; ++round) {
    const std::string reason = own_reason(hostile_text(random) + "\" State=DOWN $(touch ~/ran) [" +
                                          hostile_text(random) + "\n");
    EXPECT_THAT(reason, testing::MatchesRegex("sonde: [ !#-Z^-~\\]{1,300} #[0-9]+"));
    node_is("IDLE+DRAIN", reason);
    EXPECT_THAT(after(0), Contains("State=UNDRAIN")) << reason;
  }
  EXPECT_FALSE(std::filesystem::exists(sandbox.path() / "ran"));
}

}  // namespace
}  // namespace sonde::test

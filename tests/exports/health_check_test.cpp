// What the health check for Slurm decides, between stand-ins for sonde and scontrol.
// scripts/release-check runs it between the real ones.
#include <sonde/report.hpp>
#include <sstream>

#include "exports/machines.hpp"

namespace sonde::test {
namespace {

using testing::IsEmpty;

// An operator's drain, if one is pending, lands just before the script's change. An update of the
// node then replaces it, as it would in Slurm.
constexpr const char* scontrol = R"sh(
case "$*" in
  "show node n1") exec cat ~/node ;;
  "--oneliner show reservation") exec cat ~/reservations ;;
esac
[ ! -e ~/pending ] || mv ~/pending ~/node
[ "$1" != update ] || echo "$*" >~/node
printf '%s\0' "$@" >>~/changes
[ ! -e ~/refuses ])sh";

class HealthCheck : public testing::Test {
 protected:
  HealthCheck() {
    stand_in("sonde", R"sh(printf '%s\n' "$@" >~/asked; cat ~/answer; exit "$(cat ~/status)")sh");
    stand_in("scontrol", scontrol);
    stand_in("logger", R"(printf '%s\n' "$*" >&2)");
    sandbox.environment["PATH"].insert(0, (sandbox.path() / "bin:").native());
    sandbox.environment["SLURMD_NODENAME"] = "n1";
    node_is("IDLE");
    reservations_are({});
  }

  void stand_in(const std::string& name, const std::string& commands) const {
    std::filesystem::permissions(sandbox.write("bin/" + name, "#!/bin/sh\n" + commands + "\n"),
                                 std::filesystem::perms::owner_all);
  }

  static std::string shown(const std::string& state, const std::string& reason) {
    return "NodeName=n1 Arch=x86_64\n   State=" + state + " ThreadsPerCore=1\n" +
           (reason.empty() ? "" : "   Reason=" + reason + " [root@2027]\n");
  }

  void node_is(const std::string& state, const std::string& reason = "") const {
    sandbox.write("node", shown(state, reason));
  }

  void reservations_are(const std::vector<std::string>& names) const {
    std::string lines = names.empty() ? "No reservations in the system\n" : "";
    for (const std::string& name : names)
      lines.append("ReservationName=").append(name).append(" Duration=365-00:00:00 State=ACTIVE\n");
    sandbox.write("reservations", lines);
  }

  // The arguments of every change that it asks of scontrol.
  std::vector<std::string> after(int status, const std::string& answer = "") {
    sandbox.write("status", std::to_string(status));
    sandbox.write("answer", answer);
    const std::string changes = sandbox.write("changes", "");
    outcome = sandbox.run({source("integrations/slurm/health-check"), "--min", "a b=1"});
    std::istringstream text(read_file(changes));
    std::vector<std::string> arguments;
    for (std::string argument; std::getline(text, argument, '\0');) arguments.push_back(argument);
    return arguments;
  }

  // Fails a check, keeps the reservation that it makes, and gives its name.
  std::string reserve(const std::string& answer = "cuda:1 is slow\n") {
    reservations_are({});
    std::string name = after(1, answer).at(2).substr(std::strlen("ReservationName="));
    reservations_are({name});
    return name;
  }

  // The command's own text, so that a change of its wording cannot mislead the script.
  static std::string leaving_out(const std::string& why,
                                 std::vector<std::string> checked = {"cpu:0"}) {
    return report(Health{{}, {{"", "", why}}, std::move(checked)}, Format::text);
  }

  static auto deletes(const std::string& name) {
    return ElementsAre("delete", "ReservationName=" + name);
  }

  Sandbox sandbox;
  Outcome outcome;
};

TEST_F(HealthCheck, LeavesAHealthyNodeAlone) {
  EXPECT_THAT(after(0, "all is well\n"), IsEmpty());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_file(sandbox.path() / "asked"), "check\n--budget\n35\n--min\na b=1\n");
}

TEST_F(HealthCheck, ReservesTheNodeWithEveryShortfall) {
  node_is("ALLOCATED");
  EXPECT_THAT(after(1, "cuda:1 takes 9 µs\n7 GPUs, not 8\n"),
              ElementsAre("create", "reservation",
                          StartsWith("ReservationName=sonde:n1:cuda:1_takes_9_us_+_7_GPUs_not_8:"),
                          "Nodes=n1", "StartTime=now", "Duration=UNLIMITED", "Users=root",
                          "Flags=MAINT,IGNORE_JOBS,STATIC_ALLOC"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("cuda:1 takes 9 µs + 7 GPUs, not 8"));
  EXPECT_THAT(after(124), Contains(HasSubstr("did_not_finish")));
}

TEST_F(HealthCheck, DoesNothingWithoutAVerdict) {
  for (const bool is_reserved : {false, true}) {
    if (is_reserved) reserve();
    for (const int status : {1, 2, 127}) {
      EXPECT_THAT(after(status), IsEmpty());
      EXPECT_EQ(outcome.status, status);
      EXPECT_THAT(outcome.err, HasSubstr("no verdict"));
    }
  }
}

TEST_F(HealthCheck, DoesNothingWhileTheControllerIsSilent) {
  reserve();
  std::filesystem::remove(sandbox.path() / "node");
  EXPECT_THAT(after(0), IsEmpty());
  EXPECT_NE(outcome.status, 0);
  std::filesystem::remove(sandbox.path() / "reservations");
  EXPECT_THAT(after(1, "cuda:1 is slow\n"), IsEmpty());
  EXPECT_NE(outcome.status, 0);
}

TEST_F(HealthCheck, FailsWhenTheControllerRefusesItsChange) {
  sandbox.write("refuses", "");
  const std::string name = reserve();
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, Not(HasSubstr("is out of service")));
  EXPECT_THAT(after(0), deletes(name));
  EXPECT_NE(outcome.status, 0);
}

TEST_F(HealthCheck, DeletesItsReservationOnlyOnAnIdleNode) {
  const std::string name = reserve();
  for (const char* state : {"IDLE+MAINTENANCE+RESERVED", "IDLE+CLOUD+MAINTENANCE"}) {
    node_is(state);
    EXPECT_THAT(after(0), deletes(name));
    EXPECT_THAT(after(1, "still slow\n"), IsEmpty());
  }
  for (const char* state : {"MIXED+MAINTENANCE", "ALLOCATED+MAINTENANCE", "DOWN+MAINTENANCE",
                            "IDLE+COMPLETING+MAINTENANCE"}) {
    node_is(state);
    EXPECT_THAT(after(0), IsEmpty()) << state;
  }
}

TEST_F(HealthCheck, KeepsItsReservationUntilTheDeviceHasBeenMeasuredAgain) {
  for (const char* answer : {"cuda:12 is slow\n", "cuda:0 is slow\ncuda:12: it crashed\n"}) {
    const std::string name = reserve(answer);
    EXPECT_THAT(after(3, leaving_out("cuda:12 is busy")), IsEmpty());
    EXPECT_THAT(after(3, leaving_out("cuda:1: no time")), deletes(name));
  }
}

TEST_F(HealthCheck, NeitherReservesNorReleasesANodeThatWasNotMeasured) {
  const std::string busy = leaving_out("cuda:0 is busy", {});
  EXPECT_THAT(after(3, busy), IsEmpty());
  EXPECT_EQ(outcome.status, 0);
  reserve("the check did not finish\n");
  EXPECT_THAT(after(3, busy), IsEmpty());
  reserve("cuda failed: it crashed\n");
  EXPECT_THAT(after(3, leaving_out("cuda failed: no driver")), IsEmpty());
}

TEST_F(HealthCheck, KeepsADrainThatComesBetweenItsReadingAndItsChange) {
  const std::string drained = shown("IDLE+DRAIN", "new fans");
  sandbox.write("pending", drained);
  const std::string name = reserve();
  EXPECT_EQ(read_file(sandbox.path() / "node"), drained);

  node_is("IDLE+MAINTENANCE+RESERVED");
  sandbox.write("pending", drained);
  EXPECT_THAT(after(0), deletes(name));
  EXPECT_EQ(read_file(sandbox.path() / "node"), drained);
}

// The node then stays out of service if its drain is lifted too soon.
TEST_F(HealthCheck, ReservesADrainedNodeAndLeavesItsDrain) {
  // The second is as release 0.1's script wrote it.
  for (const char* reason : {"new fans", "sonde: cuda:1 is slow #3917951413"}) {
    node_is("IDLE+DRAIN", reason);
    const std::string name = reserve();
    EXPECT_THAT(after(0), deletes(name));
    reservations_are({});
    EXPECT_THAT(after(0), IsEmpty());
    EXPECT_EQ(read_file(sandbox.path() / "node"), shown("IDLE+DRAIN", reason));
  }
}

TEST_F(HealthCheck, TellsItsReservationFromOthers) {
  sandbox.environment["SLURMD_NODENAME"] = "n10";
  const std::string neighbours = reserve();
  sandbox.environment["SLURMD_NODENAME"] = "n1";
  const std::string own = reserve();
  std::vector<std::string> names = {"repairs", "sonde:n1:cuda:1_is_slow", own + "_copy",
                                    neighbours};
  reservations_are(names);
  EXPECT_THAT(after(0), IsEmpty());
  EXPECT_THAT(after(1, "cuda:1 is slow\n"), Contains("ReservationName=" + own));
  names.push_back(own);
  reservations_are(names);
  EXPECT_THAT(after(0), deletes(own));
}

TEST_F(HealthCheck, HostileTextStaysOneNameThatItKnowsAgain) {
  std::mt19937 random(1);
  for (int round = 0; round < 12; ++round) {
    const std::string name = reserve(hostile_text(random) + "\" Nodes=ALL $(touch ~/ran) [" +
                                     hostile_text(random) + "\n");
    EXPECT_THAT(name, testing::MatchesRegex("sonde:n1:[A-Za-z0-9.:%/@+_-]{1,300}:[0-9]+"));
    EXPECT_THAT(after(0), deletes(name));
  }
  EXPECT_FALSE(std::filesystem::exists(sandbox.path() / "ran"));
}

}  // namespace
}  // namespace sonde::test

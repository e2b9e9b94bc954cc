// Hosts that do unusual things to their own process.
#include <sys/time.h>
#include <sys/wait.h>

#include <csignal>
#include <sonde/sonde.hpp>

#include "core/fixture.hpp"

namespace sonde::test {
namespace {

class Host : public testing::Test {
 protected:
  static int measures(Registry& registry) {
    return registry.bench().devices.at(0).measured("compute.f32") ? 0 : 1;
  }

  Sandbox sandbox;
  FakePlugin plugin{sandbox, "fake", "on probe sleep 0.05\n" + fake_device("a")};
  Options options{.plugin_folders = {plugin.path().parent_path()},
                  .backends = {"fake"},
                  .cache_folder = sandbox.path() / "cache",
                  .data_folder = sandbox.path() / "data"};
};

TEST_F(Host, MayHaveATimerInterruptEveryCall) {
  const auto host = [&] {
    struct sigaction without_restart{};
    without_restart.sa_handler = [](int) {};
    sigaction(SIGALRM, &without_restart, nullptr);
    const itimerval often{{0, 200}, {0, 200}};
    setitimer(ITIMER_REAL, &often, nullptr);
    Registry registry(options);
    registry.record("fake:0", {{{"mine", DataType::f32, {8}, "own"}, 1}});
    _exit(measures(registry));
  };
  EXPECT_EXIT(host(), testing::ExitedWithCode(0), "");
}

TEST_F(Host, MayBlockEverySignal) {
  const auto host = [&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    Registry registry(options);
    _exit(measures(registry));
  };
  EXPECT_EXIT(host(), testing::ExitedWithCode(0), "");
}

TEST_F(Host, MayChangeItsDirectoryAfterNamingRelativeFolders) {
  const auto host = [&] {
    std::filesystem::current_path(sandbox.path());
    Registry registry({.plugin_folders = {"plugins"},
                       .backends = {"fake"},
                       .cache_folder = "cache",
                       .data_folder = "data"});
    std::filesystem::current_path("plugins");
    _exit(measures(registry));
  };
  EXPECT_EXIT(host(), testing::ExitedWithCode(0), "");
  EXPECT_THAT(files_under(sandbox.path() / "cache/devices"), Not(IsEmpty()));
}

TEST_F(Host, ThatPrintsToClosedStreamsWritesIntoNoFileOfSondes) {
  const auto host = [&] {
    for (const int stream : {0, 1, 2}) close(stream);
    options.progress = [](auto, auto) {
      for (const int stream : {0, 1, 2})
        if (write(stream, "x", 1) >= 0) _exit(2);
    };
    Registry registry(options);
    _exit(measures(registry));
  };
  EXPECT_EXIT(host(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace sonde::test

// A host of the shared library, with nothing but its public headers.
#include <sys/wait.h>

#include <clocale>
#include <csignal>
#include <sonde/sonde.hpp>

#include "core/fixture.hpp"

namespace sonde::test {
namespace {

class Embedding : public testing::Test {
 protected:
  // Runs `host` in a child of this process, and gives its exit status.
  template <class Host>
  static int in_child(Host host) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) _exit(host() ? 0 : 1);
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  static bool finds_the_device(Registry& registry) {
    registry.refresh();
    return registry.machine()->devices.size() == 1;
  }

  Sandbox sandbox;
  FakePlugin plugin{sandbox, "fake",
                    "on probe take_over\n" + fake_device("a", "discrete", 1.25e13)};
  Options options{.plugin_folders = {plugin.path().parent_path()},
                  .backends = {"fake"},
                  .cache_folder = sandbox.path() / "cache",
                  .data_folder = sandbox.path() / "data"};
};

TEST_F(Embedding, ListsMeasuresAndTimes) {
  std::vector<std::string> progress;
  options.progress = [&](auto, auto what) { progress.emplace_back(what); };
  Registry registry(options);
  EXPECT_EQ(plugin.count("load"), 0);
  const auto before = registry.machine();

  registry.bench({.only = {"compute.*"}});
  const auto rows = registry.time({parse_case("matmul", "float", "64x64x64")});

  EXPECT_TRUE(before->device("fake:0").is_gpu());
  EXPECT_FALSE(before->device("fake:0").measured("compute.f32"));
  EXPECT_THAT(registry.machine()->device("fake:0").measured("compute.f32"),
              testing::Optional(about(1.25e13)));
  EXPECT_EQ(rows.at(0).fastest(), "fake:0");
  EXPECT_THAT(progress, ElementsAre("compute.f32", "matmul f32 64x64x64"));
  EXPECT_THROW(registry.status({"fake:1"}), InputError);
}

TEST_F(Embedding, ReuseMeasuresOnlyWhatIsMissingOrDisturbed) {
  Registry registry(options);
  registry.bench({.only = {"compute.f32"}});
  plugin.live("jitter 0.5");
  registry.bench({.only = {"memory.read"}});
  plugin.live("");

  registry.bench({.reuse = true});

  std::vector<std::string> opened;
  for (const auto& call : plugin.calls("open")) opened.push_back(call.detail);
  EXPECT_THAT(opened, ElementsAre("compute.f32", "memory.read", "launch.latency", "memory.read"));
}

TEST_F(Embedding, LeavesNoHandlerThreadDescriptorOrChildBehind) {
  const auto signal_state = [] {
    std::istringstream status(read_file("/proc/thread-self/status"));
    std::string state;
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("SigBlk") || line.starts_with("SigIgn") || line.starts_with("SigCgt"))
        state += line;
    }
    return state;
  };
  const FakePlugin crashing(sandbox, "crashing", "part a\npart b\non probe crash");
  options.backends.emplace_back("crashing");
  std::thread([] {}).join();  // The C library takes a signal for itself at the first thread.
  const std::string signals = signal_state();
  const auto descriptors = entries_in("/proc/self/fd");

  for (int i = 0; i < 20; ++i) {
    Registry registry(options);
    ASSERT_TRUE(finds_the_device(registry));
    registry.status();
  }

  EXPECT_EQ(signal_state(), signals);
  EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
  EXPECT_TRUE(eventually([] { return entries_in("/proc/self/task") == 1; }));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
  EXPECT_THAT(read_file("/proc/self/maps"), Not(HasSubstr("fake.so")));
}

TEST_F(Embedding, AForkedChildCanGoOnUsingIt) {
  Registry registry(options);
  registry.bench();

  EXPECT_EQ(in_child([&] {
              return finds_the_device(registry) && registry.bench().devices.at(0).faults.empty();
            }),
            0);
  EXPECT_TRUE(finds_the_device(registry));
}

TEST_F(Embedding, WorksInADaemonThatIgnoresChildrenAndHasNoStreams) {
  EXPECT_EQ(in_child([&] {
              std::signal(SIGCHLD, SIG_IGN);
              for (const int stream : {0, 1, 2}) close(stream);
              Registry registry(options);
              if (!finds_the_device(registry)) return false;
              plugin.live("on probe crash");
              return !finds_the_device(registry) &&
                     registry.machine()->backends.at(0).state == State::failed;
            }),
            0);
}

TEST_F(Embedding, CanBeUsedFromAnExitHook) {
  EXPECT_EQ(in_child([&] {
              static Registry registry(options);
              std::atexit([] {
                if (!finds_the_device(registry)) _exit(1);
              });
              std::exit(42);
              return false;
            }),
            42);
}

TEST_F(Embedding, ThreadsMayShareARegistry) {
  Registry registry(options);
  std::vector<std::thread> threads;
  for (const char* ceiling : {"compute.f32", "memory.read", "launch.latency"}) {
    threads.emplace_back([&registry, ceiling] {
      EXPECT_TRUE(finds_the_device(registry));
      EXPECT_TRUE(registry.bench({.only = {ceiling}}).devices.at(0).measured(ceiling));
    });
  }
  for (std::thread& thread : threads) thread.join();

  EXPECT_EQ(Registry(options).machine()->devices.at(0).measurements.size(), 3U);
}

TEST_F(Embedding, ADecimalCommaChangesNoNumber) {
  // A locale of its own, since a machine need have none installed.
  sandbox.write(
      "comma.def",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  sandbox.write(
      "comma.map",
      "<code_set_name> ANSI_X3.4-1968\nCHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n");
  shell(sandbox, R"(cd && localedef -c -f ./comma.map -i ./comma.def ./comma)");

  EXPECT_EQ(
      in_child([&] {
        setenv("LOCPATH", sandbox.path().c_str(), 1);
        std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
        Registry(options).bench();
        return parse_size("1.5k") == 1536 && std::to_string(0.5) == "0,500000";
      }),
      0);

  EXPECT_THAT(figure_of(sandbox.json({"list"}), "fake:0", "compute.f32"), about(1.25e13));
}

sonde_status own_entry(const sonde_host* /*host*/, sonde_plugin* plugin) {
  plugin->abi_major = SONDE_ABI_MAJOR;
  plugin->name = "fake";
  plugin->version = "1";
  plugin->probe = [](const sonde_host* /*host*/, const sonde_report* report) -> sonde_status {
    report->device(report->context, std::to_string(getpid()).c_str(), -1);
    return SONDE_OK;
  };
  return SONDE_OK;
}

TEST_F(Embedding, AHostsOwnPluginRunsInItsProcessAndComesFirst) {
  options.in_process_plugins = {own_entry};

  const auto machine = Registry(options).machine();

  ASSERT_EQ(machine->devices.size(), 1U);
  EXPECT_EQ(machine->devices[0].key, "fake/" + std::to_string(getpid()));
}

TEST_F(Embedding, ExportsOnlyItsOwnNames) {
  std::istringstream symbols(
      sandbox.run({"nm", "-DCj", "--defined-only", built("lib/libsonde.so")}).out);
  int count = 0;
  for (std::string symbol; std::getline(symbols, symbol); ++count)
    EXPECT_THAT(symbol,
                testing::ContainsRegex("^((typeinfo|typeinfo name|vtable) for )?sonde(::|_)"));
  EXPECT_GT(count, 10);
}

}  // namespace
}  // namespace sonde::test

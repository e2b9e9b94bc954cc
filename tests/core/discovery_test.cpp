// Which plugin files are used, and how their devices are numbered and matched.
#include <sys/stat.h>

#include "core/fixture.hpp"

namespace sonde::test {
namespace {

namespace fs = std::filesystem;

class Discovery : public testing::Test {
 protected:
  // Empty for a file that is used.
  std::string refusal_of(const fs::path& file) const {
    const value answer = sandbox.json({"plugin", "list"});
    for (const value& row : answer.at("plugins").as_array()) {
      if (text_of(row.at("path")) != file) continue;
      return row.as_object().contains("refused") ? text_of(row.at("refused")) : "";
    }
    return "it is not listed";
  }
  std::vector<std::string> listed(const char* field) const {
    return column(sandbox.json({"list"}).at("devices"), field);
  }

  Sandbox sandbox;
};

TEST_F(Discovery, ARefusedFileHasItsPathAndReason) {
  const FakePlugin plugin(sandbox, "fake", "");
  const auto expect_refused = [&](const char* reason) {
    const value answer = sandbox.json({"list", "--refresh"});
    EXPECT_EQ(state_of(answer, "fake"), "failed");
    EXPECT_THAT(problems_of(answer, "fake"), AllOf(HasSubstr(plugin.path()), HasSubstr(reason)));
    EXPECT_THAT(refusal_of(plugin.path()), HasSubstr(reason));
  };
  using Row = std::pair<std::string, const char*>;
  for (const auto& [script, reason] :
       {Row{"abi 2", "built for ABI 2"},
        {"name Fake!", "its name"},
        {"name " + std::string(33, 'a'), "its name"},
        {"on entry return 1 expired", "entry function failed: expired"}}) {
    plugin.script(script);
    expect_refused(reason);
  }
  for (const auto& [content, reason] : {Row{"Just some text.", "it does not load: file too short"},
                                        {read_file(built("tests/fakes/plugins/libnot_a_plugin.so")),
                                         "does not export sonde_plugin_entry"},
                                        {read_file(built("tests/fakes/plugins/needy_plugin.so")),
                                         "libnot_a_plugin.so: cannot open"}}) {
    sandbox.write("plugins/fake.so", content);
    expect_refused(reason);
  }
  fs::remove(plugin.path());
  fs::create_symlink("gone", plugin.path());
  expect_refused("cannot be read");
  fs::remove(plugin.path());
  ASSERT_EQ(mkfifo(plugin.path().c_str(), 0600), 0);
  expect_refused("not a regular file");
}

TEST_F(Discovery, APluginThatAnyoneCanChangeIsNotLoaded) {
  const FakePlugin plugin(sandbox, "fake", "device a");
  for (const fs::path& path : {plugin.path(), plugin.path().parent_path()}) {
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
    EXPECT_THAT(refusal_of(plugin.path()), HasSubstr("chmod o-w"));
    fs::permissions(path, fs::perms::others_write, fs::perm_options::remove);
  }
  EXPECT_EQ(plugin.count("load"), 0);
  EXPECT_EQ(refusal_of(plugin.path()), "");
}

TEST_F(Discovery, ThePathComesInOrderAndThenTheDataFolder) {
  const FakePlugin users(sandbox, "fake", "device users", "data/plugins");
  sandbox.environment.erase("SONDE_PLUGIN_PATH");
  const FakePlugin first(sandbox, "fake", "device first", "z");
  const FakePlugin second(sandbox, "fake", "device second", "a");

  EXPECT_THAT(listed("name"), ElementsAre("first"));
  EXPECT_EQ(refusal_of(second.path()), first.path().native() + " comes first");
  EXPECT_EQ(second.count("load") + users.count("load"), 0);
  fs::remove(first.path());
  EXPECT_THAT(listed("name"), ElementsAre("second"));
  sandbox.write("a/fake.so", "A refused file shadows nothing.");
  EXPECT_THAT(listed("name"), ElementsAre("users"));
}

TEST_F(Discovery, TwoFilesWithOneBackendNameGiveOneBackend) {
  const FakePlugin first(sandbox, "one", "name acme\ndevice first");
  const FakePlugin second(sandbox, "two", "name acme\ndevice second");
  const FakePlugin copy(sandbox, "one", "name acme\ndevice third", "later");
  sandbox.environment["SONDE_BACKENDS"] = "acme";

  EXPECT_THAT(listed("name"), ElementsAre("first"));
  EXPECT_EQ(refusal_of(second.path()), first.path().native() + " comes first");
  const auto names = column(sandbox.json({"plugin", "list"}).at("plugins"), "name");
  EXPECT_EQ(std::ranges::count(names, "acme"), 3);
}

TEST_F(Discovery, TheWorkingDirectoryIsNeverSearched) {
  const FakePlugin plugin(sandbox, "fake", "device a");
  sandbox.environment["SONDE_PLUGIN_PATH"] = "::";

  EXPECT_EQ(shell(sandbox, R"(cd "$HOME/plugins" && "$0" list)").status, 2);
  EXPECT_EQ(plugin.count("load"), 0);
}

TEST_F(Discovery, ADriverThatIsRegisteredTwiceIsMeasuredOnce) {
  const FakePlugin plugin(sandbox, "fake", "part one\npart two\n" + fake_device("a"));

  EXPECT_THAT(ids_in(sandbox.json({"bench"})), ElementsAre("fake:0"));
  EXPECT_EQ(plugin.count("open_device"), 1);
}

TEST_F(Discovery, AnEmptyKeyNeverProvesTwoDevicesEqual) {
  const FakePlugin plugin(sandbox, "fake", "part one\npart two\ndevice\ndevice");
  EXPECT_THAT(listed("id"), ElementsAre("fake:0", "fake:1", "fake:2", "fake:3"));
}

TEST_F(Discovery, ThePluginsOrdinalsAreUsedOnlyIfTheyDiffer) {
  const FakePlugin plugin(sandbox, "fake", "device a 5\ndevice b 2");
  EXPECT_THAT(listed("id"), ElementsAre("fake:2", "fake:5"));
  EXPECT_THAT(listed("name"), ElementsAre("b", "a"));

  plugin.script("device a 0\ndevice b 0");
  EXPECT_THAT(listed("id"), ElementsAre("fake:0", "fake:1"));
}

TEST_F(Discovery, IdenticalCardsWithBlankUuidsStayApart) {
  std::string script;
  for (const char domain : std::string("01234567")) {
    script += fake_device({domain}) +
              "text device.name RTX 4090\ntext device.uuid "
              "00000000-0000-0000-0000-000000000000\ntext device.pci_address 000" +
              domain + ":3b:00.0\n";
  }
  const FakePlugin plugin(sandbox, "fake", script);

  sandbox.json({"bench", "--only", "launch.latency"});

  EXPECT_EQ(sandbox.json({"list", "--physical"}).at("physical").as_array().size(), 8U);
  EXPECT_EQ(sandbox.json({"cache", "info"}).at("entries"), 8);
}

TEST_F(Discovery, AChipIsListedOnceWithItsNativeRouteFirst) {
  const FakePlugin generic(sandbox, "generic",
                           fake_device("soft") + "flag device.software 1\n" + fake_device("card") +
                               "text device.pci_address 3B:00.0");
  const FakePlugin host(sandbox, "host", fake_device("cpu", "cpu"));
  const FakePlugin vendor(
      sandbox, "vendor",
      fake_device("H100") + "flag driver.native 1\ntext device.pci_address 00000000:3b:00.0");

  const value chips = sandbox.json({"list", "--physical"}).at("physical");

  EXPECT_THAT(column(chips, "id"), ElementsAre("cpu", "pci/0000:3b:00.0"));
  EXPECT_THAT(column(chips, "routes"),
              ElementsAre(R"(["host:0","generic:0"])", R"(["vendor:0","generic:1"])"));
}

TEST_F(Discovery, PropertiesKeepTheirTypeAndSourceAndNonsenseIsAbsent) {
  const FakePlugin plugin(sandbox, "fake", R"(device a
      int memory.total_bytes 206158430208
      int memory.usable_bytes -1
      int fake.offset -9007199254740993 1
      real fake.later 2 99
      real fake.nothing nan)");

  for (int call = 0; call < 2; ++call) {
    EXPECT_EQ(device_in(sandbox.json({"list"}), "fake:0").at("properties"), boost::json::parse(R"({
        "device.name": {"value": "a", "source": "reported"},
        "memory.total_bytes": {"value": 206158430208, "source": "reported"},
        "fake.offset": {"value": -9007199254740993, "source": "derived"},
        "fake.later": {"value": 2.0, "source": "estimated"}})"));
  }
}

}  // namespace
}  // namespace sonde::test

// Copying files in and out of a plugin folder, with a warm cache throughout.
#include "conformance/checking.hpp"

namespace sonde::test {
namespace {

class DroppingIn : public testing::TestWithParam<std::string> {
 protected:
  DroppingIn() {
    sandbox.environment["SONDE_PLUGIN_PATH"] = sandbox.path() / "in";
    sandbox.environment["SONDE_BACKENDS"] = "bringer";
    copy("bringer.so", "bringer.so");
    copy("libouter.so", GetParam() + "libouter.so");
    copy("libinner_1.so", inner);
  }

  // Over the old file, as cp does.
  void copy(const std::string& from, const std::string& to) const {
    sandbox.write("in/" + to, read_file(built("tests/conformance/" + from)));
  }
  value list() const { return sandbox.json({"list"}); }

  Sandbox sandbox;
  const std::string inner = GetParam() + "libinner.so.1";
};

TEST_P(DroppingIn, FollowsALibraryThatIsReplacedRemovedOrRestored) {
  EXPECT_THAT(ids_in(list()), ElementsAre("bringer:1"));
  copy("libinner_2.so", inner);
  EXPECT_THAT(ids_in(list()), ElementsAre("bringer:2"));
  std::filesystem::remove(sandbox.path() / "in" / inner);
  EXPECT_THAT(ids_in(list()), IsEmpty());
  EXPECT_THAT(problems_of(list(), "bringer"), HasSubstr("libinner.so.1"));
  copy("libinner_1.so", inner);
  EXPECT_THAT(ids_in(list()), ElementsAre("bringer:1"));
}

TEST_P(DroppingIn, ShowsNoLibraryAsABackendAndStartsNoWorkerForOne) {
  sandbox.environment.erase("SONDE_BACKENDS");
  sandbox.environment["SONDE_LOG"] = "debug";
  const Outcome cold = sandbox.sonde({"list", "--json"});
  EXPECT_THAT(column(cold.json().at("backends"), "name"),
              AllOf(testing::Contains("bringer"), Not(testing::Contains("outer"))));
  EXPECT_THAT(cold.err, AllOf(HasSubstr("bringer.so"), Not(HasSubstr("libouter.so"))));
  EXPECT_THAT(sandbox.sonde({"list"}).err, Not(HasSubstr("bringer.so")));
  EXPECT_THAT(sandbox.sonde({"doctor", "--json"}).out, Not(HasSubstr("refused_plugin")));
}

TEST_P(DroppingIn, RefusesAPluginWhoseLibraryAnyoneCanChange) {
  std::filesystem::permissions(sandbox.path() / "in" / inner, std::filesystem::perms::others_write,
                               std::filesystem::perm_options::add);
  EXPECT_THAT(problems_of(list(), "bringer"), AllOf(HasSubstr(inner), HasSubstr("chmod o-w")));
}

INSTANTIATE_TEST_SUITE_P(Libraries, DroppingIn, testing::Values("", "bringer.so.d/"),
                         [](const auto& row) { return row.index == 0 ? "Beside" : "InItsFolder"; });

TEST(PluginFolder, IsSeenAtTheNextCallAsAFileIsAddedReplacedAndRemoved) {
  Sandbox sandbox;
  const std::string file = sandbox.environment["SONDE_DATA_DIR"] + "/plugins/libdropped.so";
  const auto ids = [&] {
    std::vector<std::string> all = ids_in(sandbox.json({"list"}));
    std::erase_if(all, [](auto& id) { return id != "meminfo:0" && id != "versioned:3"; });
    return all;
  };
  EXPECT_THAT(ids(), IsEmpty());
  sandbox.write(file, read_file(built("tests/conformance/meminfo.so")));
  EXPECT_THAT(ids(), ElementsAre("meminfo:0"));
  sandbox.write(file, read_file(built("tests/abi/frozen/abi_frozen.so")));
  EXPECT_THAT(ids(), ElementsAre("versioned:3"));
  std::filesystem::remove(file);
  EXPECT_THAT(ids(), IsEmpty());
}

}  // namespace
}  // namespace sonde::test

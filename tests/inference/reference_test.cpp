// Reference chips, and other machines' snapshots, beside this machine's devices.
#include <sonde/sonde.h>

#include <sonde/sonde.hpp>

#include "support/models.hpp"

namespace sonde::test {
namespace {

using boost::json::value;
using testing::HasSubstr;

class References : public testing::Test {
 protected:
  value on(const std::string& chip, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"predict", chip, "--model", file});
    return sandbox.json(more).at("predictions").at(0);
  }
  std::string name_of(const std::string& chip) const {
    return std::string(sandbox.json({"show", chip}).at_pointer("/devices/0/name").as_string());
  }
  void add_rows(const std::string& text) {
    sandbox.environment["SONDE_DATA_DIR"] = sandbox.path() / "data";
    sandbox.write("data/chips.csv", text);
  }

  Sandbox sandbox;
  FakePlugin host{
      sandbox, "host",
      fake_device("chip", "cpu", 1e11, 5e10, std::uint64_t{64} << 30) + "int cpu.cores 8\n"};
  std::string file = model_file(sandbox, "8b", "q8_0");
};

TEST_F(References, AreNamedAsPeopleWriteThem) {
  for (const char* name : {"ref:rtx-4090", "REF:RTX 4090", "ref:NVIDIA GeForce RTX_4090",
                           "ref:4090", "ref:rtx4090-24gb"})
    EXPECT_EQ(name_of(name), "NVIDIA RTX 4090") << name;
  EXPECT_EQ(name_of("ref:Apple M3 Max 128 GB"), "Apple M3 Max 40-core 128GB");
  EXPECT_EQ(name_of("ref:Ryzen AI Max+ 395"), "AMD 8060S 128GB");
  EXPECT_EQ(name_of("ref:a6000"), "NVIDIA RTX A6000");
  EXPECT_EQ(name_of("ref:a100-40gb-pcie"), "NVIDIA A100 PCIe 40GB");
  EXPECT_EQ(sandbox.sonde({"show", "ref:7900"}).status, 2);
  const Outcome typo = sandbox.sonde({"show", "ref:rtx-4095"});
  EXPECT_EQ(typo.status, 2);
  EXPECT_THAT(typo.err, HasSubstr("ref:rtx-4090"));
}

TEST_F(References, EachListedIdNamesItsOwnRow) {
  const Registry registry({.data_folder = sandbox.path(), .plugin_files = false});
  const Machine all = registry.reference_chips();
  ASSERT_GE(all.devices.size(), 150);
  for (const Device& chip : all.devices) {
    EXPECT_EQ(registry.machine({chip.id()})->devices.at(0).name(), chip.name());
    EXPECT_FALSE(chip.is_present());
  }
}

TEST_F(References, ABareNameSaysWhichVariantItTook) {
  EXPECT_THAT(sandbox.sonde({"predict", "ref:rtx-3060", "--model", file}).err,
              HasSubstr("the RTX 3060 12GB; the others are ref:rtx-3060-8gb"));
  EXPECT_THAT(sandbox.sonde({"predict", "ref:rtx-3060-12gb", "--model", file}).err,
              testing::Not(HasSubstr("variant")));
}

TEST_F(References, AreFoundByWords) {
  const value found = sandbox.json({"list", "--reference", "amd", "7900"});
  EXPECT_EQ(found.at("devices").as_array().size(), 4);
  EXPECT_EQ(found.at_pointer("/devices/0/reference"), true);
  EXPECT_THAT(sandbox.sonde({"list", "--reference", "radeon"}).out,
              testing::Not(HasSubstr("NVIDIA")));
  EXPECT_EQ(sandbox.sonde({"list", "--reference", "abacus"}).status, 1);
  EXPECT_EQ(host.count("probe"), 0);
}

TEST_F(References, AreNeverSelectedOrMeasured) {
  EXPECT_EQ(sandbox.sonde({"select"}).out, "host:0\n");
  for (const char* command : {"bench", "status", "advise"})
    EXPECT_THAT(sandbox.sonde({command, "ref:h100"}).err, HasSubstr("reference chip")) << command;
  EXPECT_EQ(on("ref:h100").at("usable"), false);
}

// 7.97 GB are read for each token, and an RTX 4090 reads 1008 GB a second at most.
TEST_F(References, GenerateNoFasterThanTheirMemoryAllows) {
  const value card = on("ref:rtx-4090");
  EXPECT_EQ(card.at_pointer("/generate/basis"), "estimated");
  EXPECT_LT(number_at(card, "/generate/tokens_per_second"), 1008 / 7.97);
  EXPECT_GT(number_at(card, "/generate/tokens_per_second"), 0.7 * 1008 / 7.97);
  // An Arc's range is wide, and still ends at its 456 GB a second.
  EXPECT_LT(number_at(on("ref:arc-b580"), "/generate/high"), 456 / 7.97);
  EXPECT_EQ(host.count("probe"), 0);
}

TEST_F(References, SlowDownWithContextAndGainFromBatches) {
  for (const char* chip : {"ref:rtx-5090", "ref:mi300x", "ref:m3-ultra", "ref:max-1550"}) {
    const auto rate = [&](const char* option, const char* count, const char* context = "640") {
      return number_at(on(chip, {option, count, "--context", context}),
                       "/generate/tokens_per_second");
    };
    EXPECT_LT(rate("--prompt", "32k", "33k"), 0.9 * rate("--prompt", "0")) << chip;
    double before = 0;
    for (const char* batch : {"1", "2", "8", "32", "64", "128"})
      EXPECT_GT(rate("--batch", batch), std::exchange(before, rate("--batch", batch))) << chip;
  }
}

TEST_F(References, SpillToTheSameCpuWhereverTheyAreAsked) {
  const value small = on("ref:rtx-3060-8gb");
  EXPECT_EQ(small.at("fits"), false);
  EXPECT_EQ(host.count("probe"), 0);
  host.script(fake_device("chip", "cpu", 1e9, 1e9, std::uint64_t{1} << 30));
  EXPECT_EQ(on("ref:rtx-3060-8gb"), small);
  EXPECT_LT(number_at(small, "/generate/tokens_per_second"),
            number_at(on("ref:rtx-3060-12gb"), "/generate/tokens_per_second") / 1.5);
  EXPECT_FALSE(on("ref:m1-8gb").as_object().contains("generate"));
  EXPECT_THAT(on("ref:m1-8gb").at("placement").as_array(), testing::IsEmpty());
}

TEST_F(References, AlsoAnswerForTheLeastMemoryThatHoldsTheModel) {
  const value all = sandbox.json({"predict", "ref:m2", "--model", file}).at("predictions");
  ASSERT_EQ(all.as_array().size(), 2);
  EXPECT_EQ(all.at_pointer("/0/id"), "ref:m2-10-core-16gb");
  EXPECT_EQ(all.at_pointer("/0/fits"), true);
  EXPECT_EQ(all.at_pointer("/1/id"), "ref:m2");
  EXPECT_EQ(all.at_pointer("/1/fits"), false);
}

// In MiB, as CUDA, the amdgpu driver and Metal reported on real machines.
TEST_F(References, HaveTheMemoryThatTheirDriversGive) {
  const Registry registry({.data_folder = sandbox.path(), .plugin_files = false});
  for (const auto& [name, mebibytes] : {std::pair("ref:h100", 81079),
                                        {"ref:h200", 143157},
                                        {"ref:l40s", 45459},
                                        {"ref:a40", 45403},
                                        {"ref:l4", 22478},
                                        {"ref:rtx-3090", 24154},
                                        {"ref:mi25", 16368},
                                        {"ref:m3-16gb", 12124},
                                        {"ref:m1-max-64gb", 53084}}) {
    const auto usable =
        registry.machine({name})->devices.at(0).properties.count(SONDE_KEY_MEMORY_USABLE);
    EXPECT_NEAR(static_cast<double>(usable.value_or(0) >> 20), mebibytes, 100) << name;
  }
}

TEST_F(References, OfAnArchitectureWithNoResultsHaveAWiderRange) {
  const auto width = [&](const char* chip) {
    const value answer = on(chip);
    return number_at(answer, "/prompt/high") / number_at(answer, "/prompt/low");
  };
  EXPECT_GT(width("ref:rx-6900-xt"), 1.5 * width("ref:rx-7900-xt"));
}

TEST_F(References, AChipWithNoRuntimeGoesByItsCeilings) {
  const value cpu = on("host:0", {"--threads", "8"});
  EXPECT_EQ(cpu.at_pointer("/generate/basis"), "estimated");
  EXPECT_LT(number_at(cpu, "/generate/tokens_per_second"), 50 / 7.97);
  // Each token takes 14 billion operations.
  EXPECT_NEAR(number_at(cpu, "/prompt/tokens_per_second"), 100 / 14.0, 2.5);
}

TEST_F(References, AnEstimateFromDisturbedCeilingsSaysSo) {
  host.live("jitter 0.5");
  EXPECT_EQ(on("host:0").at_pointer("/generate/disturbed"), true);
  host.live("");
  EXPECT_FALSE(on("host:0").at("generate").as_object().contains("disturbed"));
}

// cuBLAS was recorded at 780 to 798 Top/s on such a product.
TEST_F(References, PredictAndCompareCases) {
  const value time = sandbox.json(
      {"predict", "ref:h100", "--op", "matmul", "--dtype", "bf16", "--shape", "8192x8192x8192"});
  EXPECT_NEAR(0x1p40 / number_at(time, "/predictions/0/seconds"), 789e12, 60e12);
  EXPECT_THAT(sandbox.sonde({"predict", "ref:h100", "--op", "sha256"}).out, HasSubstr("datasheet"));
  const value both = sandbox.json({"compare", "ref:t4", "ref:h100"});
  for (const value& figure : both.at("figures").as_array()) {
    EXPECT_EQ(figure.at("peaks"), value({true, true}));
    EXPECT_GT(number_at(figure, "/ratios/1"), 5);
  }
  EXPECT_THAT(sandbox.sonde({"compare", "host:0", "ref:t4", "--op", "matmul"}).out,
              HasSubstr("estimated"));
}

TEST_F(References, AUsersRowsAddAndReplace) {
  add_rows(
      "\xEF\xBB\xBFName;Vendor;Memory_GB;bandwidth_gb_s;f32\r\n\r\n"
      "Abacus 9;Acme;32;\"500,5\";20\r\nRTX 4090;NVIDIA;48;1008;82.6\r\n");
  EXPECT_LT(number_at(on("ref:abacus-9"), "/generate/tokens_per_second"), 500.5 / 7.97);
  EXPECT_EQ(property_of(sandbox.json({"show", "ref:rtx-4090"}).at_pointer("/devices/0"),
                        "memory.total_bytes"),
            std::int64_t{48} << 30);
  add_rows("name,vendor,f32\nAbacus,Acme,-3\n");
  EXPECT_THAT(sandbox.sonde({"show", "ref:h100"}).err, HasSubstr("chips.csv: line 2: \"f32\""));
  EXPECT_EQ(sandbox.sonde({"list"}).status, 0);
}

TEST_F(References, ReachTheCApi) {
  const std::string folder = sandbox.path();
  sonde_options options{};
  options.struct_size = sizeof options;
  options.no_plugin_files = 1;
  options.data_folder = folder.c_str();
  sonde_registry* registry = nullptr;
  ASSERT_EQ(sonde_open(&options, &registry), nullptr);
  sonde_devices* chips = nullptr;
  ASSERT_EQ(sonde_list_reference(registry, "mi300x", &chips), nullptr);
  EXPECT_STREQ(sonde_devices_at(chips, 0)->id, "ref:mi300x");
  sonde_devices_free(chips);
  sonde_close(registry);
}

TEST_F(References, MeetThePublishedResults) {
  const auto results = recorded("models/scoreboard.tsv");
  if (!results) GTEST_SKIP() << "the recorded results of llama-bench are missing";
  sandbox.environment["SONDE"] = built("bin/sonde");
  const Outcome check =
      sandbox.run({"python3", source("scripts/fit-vendors"), *results, "--check"});
  ASSERT_EQ(check.err, "");
  for (const auto& [phase, most] : {std::pair("all\tprompt", 13.0), {"all\tgenerate", 6.0}}) {
    std::istringstream row(check.out.substr(check.out.find(phase) + std::strlen(phase)));
    double count = 0;
    double error = 0;
    double inside = 0;
    char sign = 0;
    ASSERT_TRUE(row >> count >> error >> sign >> inside) << check.out;
    EXPECT_LE(error, most) << phase;
    EXPECT_GE(inside, 80) << phase;
  }
}

class SeveralSnapshots : public References {
 protected:
  SeveralSnapshots() {
    for (const auto& [path, bandwidth] : {std::pair(&slow, 2e10), {&fast, 2e11}}) {
      Sandbox other;
      const FakePlugin plugin(other, "host",
                              fake_device("chip", "cpu", 1e11, bandwidth, std::uint64_t{32} << 30));
      other.json({"bench"});
      *path = sandbox.write(*path, other.sonde({"export"}).out);
    }
    sandbox.json({"bench"});
  }

  std::string slow = "Old Laptop.json";
  std::string fast = "server.json";
};

TEST_F(SeveralSnapshots, StandBesideThisMachine) {
  const value all = sandbox.json(
      {"predict", "--model", file, "--prompt", "0", "--beside", slow, "--beside", fast});
  std::vector<value> ids;
  for (const value& one : all.at("predictions").as_array()) ids.push_back(one.at("id"));
  EXPECT_THAT(ids, testing::ElementsAre("host:0@server", "host:0", "host:0@old-laptop"));
  EXPECT_EQ(all.at_pointer("/predictions/0/usable"), false);
}

TEST_F(SeveralSnapshots, SpillToTheirOwnCpu) {
  Sandbox other;
  PretendMachine machine(other);
  machine.add_card("a", std::uint64_t{4} << 30);
  other.json({"bench"});
  const std::string path = sandbox.write("desk.json", other.sonde({"export"}).out);
  EXPECT_EQ(on("card:0@desk", {"--beside", path}).at_pointer("/placement/1/id"), "host:0@desk");
}

TEST_F(SeveralSnapshots, StandBesideEachOther) {
  const value both = sandbox.json(
      {"compare", "--snapshot", slow, "--snapshot", fast, "host@SERVER", "host:0@old-laptop"});
  EXPECT_EQ(both.at("devices"), value({"host:0@server", "host:0"}));
  for (const value& figure : both.at("figures").as_array()) {
    if (figure.at("name") != "memory.read") continue;
    EXPECT_NEAR(number_at(figure, "/ratios/1"), 0.1, 0.01);
  }
  const value times = sandbox.json({"predict", "--snapshot", slow, "--snapshot", fast, "--op",
                                    "matmul", "--shape", "1x8192x8192"});
  EXPECT_EQ(times.at_pointer("/predictions/0/id"), "host:0@server");
}

TEST_F(SeveralSnapshots, RefuseWhatTheyCannotMean) {
  EXPECT_THAT(sandbox.sonde({"select", "--snapshot", slow, "--snapshot", fast}).err,
              HasSubstr("select takes one"));
  EXPECT_THAT(sandbox.sonde({"show", "--beside", fast, "host:0@sever"}).err,
              HasSubstr("choose from @server"));
}

}  // namespace
}  // namespace sonde::test

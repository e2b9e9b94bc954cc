// Selection through the command and the Registry, with drivers to ask and devices to measure.
#include "core/decisions/fixture.hpp"

namespace sonde::test {
namespace {

using Selecting = Deciding;

TEST_F(Selecting, SmallJobsStayOnTheCpuAndLargeOnesMove) {
  EXPECT_EQ(select({"--op", "matmul", "--shape", "32x32x32", "--transfer"}).out, "host:0\n");
  EXPECT_EQ(select({"--op", "matmul", "--shape", "4096x4096x4096", "--transfer"}).out, "gpu:0\n");
  const auto for_job = [&](const std::string& count) {
    const std::string job = R"({"to_device": "1GB", "operations": [
        {"op": "matmul", "shape": [512, 512, 512], "count": )" +
                            count + "}]}";
    return select({"--job", sandbox.write("job.json", job)}).out;
  };
  EXPECT_EQ(for_job("1"), "host:0\n");
  EXPECT_EQ(for_job("1000"), "gpu:0\n");
}

TEST_F(Selecting, ItMeasuresUnlessToldNotTo) {
  gpu.script(fake_card("a", 1e10));
  EXPECT_EQ(open().select({}, {.budget_seconds = 0}).ranking.at(0).time.basis, Basis::order);
  EXPECT_EQ(open().select({}, {.offline = true}).selected, Words{"gpu:0"});
  EXPECT_EQ(select({"--no-measure"}).out, "gpu:0\n");
  EXPECT_EQ(gpu.count("open_device"), 0);

  EXPECT_EQ(select({}).out, "host:0\n");
  EXPECT_EQ(select({}).out, "host:0\n");
  EXPECT_EQ(open().select().selected, Words{"host:0"});
  EXPECT_EQ(gpu.count("open_device"), 1);
}

TEST_F(Selecting, ByDefaultTheLibraryMeasuresOnlyWhatCouldChangeItsChoice) {
  gpu.script(fake_card("a", 1e10));
  EXPECT_EQ(open().select({}, {.gpu_only = true}).selected, Words{"gpu:0"});
  EXPECT_EQ(gpu.count("open_device"), 0);

  EXPECT_EQ(open().select().selected, Words{"host:0"});
  for (const std::uint64_t size : {64, 512})
    open().select({{{{"matmul", DataType::f32, {size, size, size}}}}});
  EXPECT_EQ(gpu.count("open_device"), 1);
}

TEST_F(Selecting, ACardThatGivesNoFiguresIsTriedOnceByARegistry) {
  gpu.script(fake_card("a") + "on open_device return 1 not now");
  Registry registry = open();
  for (int call = 0; call < 3; ++call) registry.select();
  EXPECT_EQ(gpu.count("open_device"), 1);
}

TEST_F(Selecting, TheExactCaseIsTimedWhenRangesOverlap) {
  gpu.script(fake_card("a", 2e11) + "overhead 0.01");
  const value answer = select({"--op", "matmul", "--shape", "256x256x256", "--json"}).json();
  EXPECT_THAT(column(answer.at("ranking"), "id"), ElementsAre("host:0", "gpu:0"));
  EXPECT_THAT(column(answer.at("ranking"), "basis"), ElementsAre("exact", "exact"));
}

TEST_F(Selecting, DisturbedFiguresAreMeasuredAgain) {
  gpu.script(fake_card("a", 2e11));
  const Words job{"--op", "matmul", "--shape", "256x256x256", "--json"};
  const auto seconds = [&] {
    return select(job).json().at("ranking").at(0).at("seconds").as_double();
  };
  gpu.live("jitter 0.5");
  const double disturbed = seconds();
  gpu.live("");
  EXPECT_THAT(seconds(), about(5e-6 + 2 * 0x1p24 / 2e11)) << disturbed;
  EXPECT_THAT(figure_of(sandbox.json({"list"}), "gpu:0", "compute.f32"), about(2e11));
}

TEST_F(Selecting, ADisturbedFigureIsMarkedWhereverItShows) {
  gpu.live("jitter 0.5");
  for (const Words& command :
       std::vector<Words>{{"bench", "gpu"},
                          {"list"},
                          {"show", "gpu"},
                          {"ops", "--measure"},
                          {"compare", "--op", "matmul"},
                          {"compare", "gpu", "host"},
                          {"predict", "gpu", "--op", "matmul", "--no-measure"},
                          {"select", "--explain", "--no-measure"}}) {
    EXPECT_THAT(sandbox.sonde(command).out, testing::ContainsRegex("[Dd]isturbed")) << command[0];
    EXPECT_THAT(text_of(sandbox.json(command)), HasSubstr("\"disturbed\":")) << command[0];
  }
}

TEST_F(Selecting, ABudgetTimesTheCaseThoughOnlyOneDeviceQualifies) {
  gpu.script(fake_card("a") + "overhead 0.01");
  const value answer = select({"--gpu", "--op", "matmul", "--shape", "64x64x64", "--json"}).json();
  EXPECT_EQ(answer.at("ranking").at(0).at("basis"), "exact");
  EXPECT_GT(answer.at("ranking").at(0).at("seconds").as_double(), 0.01);
}

TEST_F(Selecting, ABudgetVerifiesAnOperationThatHasNoShape) {
  gpu.live("wrong f32");
  EXPECT_EQ(select({"--op", "matmul"}).out, "host:0\n");
  EXPECT_THAT(sandbox.sonde({"compare", "gpu", "host"}).err, HasSubstr("wrong output"));
}

TEST_F(Selecting, ATypeThatMayHaveNoKernelIsADoubtUntilTheDeviceIsOpened) {
  gpu.script(fake_card("a") + "text type.fp8 storage");
  for (const Selection& selection : {open().select({}, {.types = {DataType::fp8}}),
                                     open().select({{{{"matmul", DataType::fp8}}}})})
    EXPECT_THAT(selection.warnings, ElementsAre(HasSubstr("not known whether gpu:0 has a kernel")));
  EXPECT_EQ(select({"--dtype", "fp8"}).status, 1);
}

TEST_F(Selecting, AMissingLibraryIsNamedByTheAnswersThatItMakesWorse) {
  gpu.live("on list_cases problem 2 matmul libblas is missing: install it");
  for (const Words& command :
       std::vector<Words>{{"select", "--op", "matmul"},
                          {"compare", "--op", "matmul"},
                          {"predict", "gpu", "--op", "matmul", "--no-measure"},
                          {"doctor"}}) {
    const Outcome outcome = sandbox.sonde(command);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("libblas is missing")) << command[0];
  }
  EXPECT_THAT(select({"--op", "gelu"}).err, Not(HasSubstr("libblas")));
}

TEST_F(Selecting, AJobNeedsTheMemoryOfAllItsSteps) {
  const Step three_gibibytes{matmul({16384, 16384, 16384})};
  EXPECT_EQ(open().select({std::vector(2, three_gibibytes)}).selected, Words{"gpu:0"});
  const Selection selection = open().select({std::vector(3, three_gibibytes)});
  EXPECT_EQ(selection.selected, Words{"host:0"});
  EXPECT_THAT(selection.rejected.at(0).reason, HasSubstr("needs 9 GiB"));
}

TEST_F(Selecting, EachLayerNeedsRoomForItsWeights) {
  // 64 MiB each of input, weights and output.
  Job layers{{{matmul({4096, 4096, 4096}), 142}}};
  const Selection selection = open().select(layers);
  EXPECT_EQ(selection.selected, Words{"host:0"});
  EXPECT_THAT(selection.rejected.at(0).reason,
              testing::AllOf(HasSubstr("needs 9 GiB"), HasSubstr("set reuse")));

  layers.memory_bytes = 1 << 30;
  EXPECT_EQ(open().select(layers).selected, Words{"gpu:0"});
  layers.memory_bytes = 0;
  layers.steps.front().reuse = true;
  EXPECT_EQ(open().select(layers).selected, Words{"gpu:0"});
}

TEST_F(Selecting, LayersAreSplitWithNoMemoryStated) {
  const Selection selection = open().select({{{matmul({4096, 4096, 4096}), 142}}}, {.split = true});
  EXPECT_THAT(selection.selected, ElementsAre("gpu:0", "host:0"));
  EXPECT_EQ(selection.ranking.at(0).placed_bytes + selection.ranking.at(1).placed_bytes,
            std::uint64_t{9} << 30);
}

TEST(Transfers, CarryEachLayersWeights) {
  const auto mebibytes_sent = [](Job job) {
    add_transfers(job);
    return job.bytes_to_device >> 20;
  };
  const Case layer{"matmul", DataType::f32, {512, 512, 512}};  // 1 MiB in each buffer.
  EXPECT_EQ(mebibytes_sent({{{layer, 10}}}), 11U);
  EXPECT_EQ(mebibytes_sent({{{layer, 10, true}}}), 2U);
  EXPECT_EQ(mebibytes_sent({{{layer, 1000}}, 12 << 20}), 11U);
}

TEST_F(Selecting, TheMemoryOfAHostsOwnOperationIsUnknown) {
  const Case own{"my_kernel", DataType::f32, {64}, "mine"};
  Registry registry = open();
  registry.record("gpu:0", {{own, 0.001}});
  const JobPredictions all = registry.predict_job({{{own}}}, {"gpu:0"});
  EXPECT_EQ(all.entries.at(0).fits, std::nullopt);
  EXPECT_THAT(report(all, Format::text), Not(HasSubstr(" 0 B")));
}

TEST_F(Selecting, ARepeatAddsOnlyWhatALayerKeeps) {
  const auto added_by_a_repeat = [&](const Case& what) {
    const auto bytes = [&](double count) {
      return open().predict_job({{{what, count}}}, {"gpu:0"}).memory_bytes;
    };
    return bytes(2) - bytes(1);
  };
  using enum DataType;
  const std::vector<std::pair<Case, std::uint64_t>> kept = {
      {{"matvec", f16, {300, 64}}, 300 * 64 * 2},
      {{"matmul", q4, {7, 300, 64}}, 300 * 2 * 18},  // Two blocks in a row, with their scales.
      {{"conv2d", f32, {2, 8, 20, 20, 16, 3}}, 16 * 8 * 3 * 3 * 4},
      {{"embedding", f32, {5, 1000, 32}}, 1000 * 32 * 4},
      {{"attention", f16, {1, 8, 1, 64}, "", 0, {{"kv_heads", 2}, {"keys", 500}}},
       2 * 2 * 500 * 64 * 2},
      {{"attention", f16, {1, 8, 500, 64}, "", 0, {{"causal", 1}}}, 2 * 8 * 500 * 64 * 2},
      {{"attention", f16, {1, 8, 500, 64}}, 0},
      {{"softmax", f32, {100, 100}}, 0}};
  for (const auto& [what, bytes] : kept)
    EXPECT_EQ(added_by_a_repeat(what), bytes) << what.operation;
}

TEST_F(Selecting, ACeilingThatIsNotOfferedIsLookedForOnce) {
  gpu.script(fake_card("a") + "text type.bf16 matrix\nmatmul bf16 1e13");
  // Once for its ceilings, and once to verify the operation.
  for (int call = 0; call < 3; ++call) {
    EXPECT_EQ(select({"--op", "matmul", "--dtype", "bf16"}).out, "gpu:0\n");
    EXPECT_EQ(gpu.count("open_device"), 2);
  }
}

TEST_F(Selecting, ShortBudgetsGoToWhatIsMissingBeforeWhatIsDisturbed) {
  gpu.live("jitter 0.5");
  for (int call = 0; call < 5; ++call)
    open().bench({.devices = {"gpu:0"}, .budget_seconds = 1e-9, .reuse = true});
  EXPECT_EQ(open().machine()->device("gpu:0").measurements.size(), 5);

  gpu.script(fake_card("a") + "matmul f64 1e12");
  const std::vector<Case> cases{matmul({8, 8, 8}), {"matmul", DataType::f64, {8, 8, 8}}};
  for (int call = 0; call < 2; ++call)
    open().time(cases, {.devices = {"gpu:0"}, .budget_seconds = 1e-9, .reuse = true});
  for (const SupportRow& row : open().support(cases, {"gpu:0"}))
    EXPECT_TRUE(row.devices.at(0).second.verified);
}

TEST_F(Selecting, AFailedBackendIsNotPassedOverInSilence) {
  gpu.script("on probe crash");
  const Outcome outcome = select({"--no-measure"});
  EXPECT_EQ(outcome.out, "host:0\n");
  EXPECT_THAT(outcome.err, HasSubstr("gpu failed"));
}

TEST_F(Selecting, WordsThatWouldDoNothingAreNamed) {
  expect_refusal({"select", "--implementation", "mine"}, "needs an operation");
  expect_refusal({"--op", "matmul", "select"}, "--op goes after select");
  expect_refusal({"select", "--prefer", "card"}, "discrete");
  EXPECT_EQ(sandbox.sonde({"bench", "--only", "compute.*,memry.*"}).err,
            "sonde: no ceiling of this run matches memry.*\n");
}

TEST_F(Selecting, APredictionSaysWhyItHasNoTimeOrWouldNotFit) {
  const auto predict = [&](const std::string& option, const std::string& word) {
    return sandbox.sonde({"predict", "gpu", "--op", "matmul", "--no-measure", option, word});
  };
  EXPECT_THAT(predict("--dtype", "f64").out, HasSubstr("unsupported: it does not report f64"));
  EXPECT_THAT(predict("--dtype", "f32").out, HasSubstr("sonde ops gpu:0 --measure"));
  EXPECT_THAT(predict("--implementation", "x").out, HasSubstr("no timings of matmul in f32 by x"));
  sandbox.json({"bench", "gpu"});
  EXPECT_EQ(predict("--shape", "8x8x8").err, "");
  const Outcome large = predict("--shape", "65536x65536x65536");
  EXPECT_EQ(large.status, 0);
  EXPECT_THAT(large.err, HasSubstr("needs 48 GiB of memory, and gpu:0 has 8 GiB"));
}

TEST_F(Selecting, FreeMemoryIsReadAfreshUnlessTheHostGivesIt) {
  Registry registry = open();
  const Job job{{}, 4 * gibibyte};
  EXPECT_EQ(registry.select(job).selected, Words{"gpu:0"});
  gpu.live("status int memory.free_bytes 1073741824");
  EXPECT_EQ(registry.select(job).selected, Words{"host:0"});
  EXPECT_FALSE(registry.fit("gpu:0", 4 * gibibyte).fits);
  EXPECT_EQ(registry.fit("gpu:0", 4 * gibibyte).margin_bytes, -(std::int64_t{3} << 30));
  EXPECT_EQ(registry.fit("gpu:0", gibibyte / 4, 0.5).margin_bytes, gibibyte / 4);

  const int asked = gpu.count("status");
  EXPECT_EQ(registry.select(job, {.free_memory = {{"gpu:0", 5 * gibibyte}}}).selected,
            Words{"gpu:0"});
  EXPECT_EQ(gpu.count("status"), asked);
  EXPECT_EQ(registry.select(job, {.free_memory = {{"host:0", 5 * gibibyte}}}).selected,
            Words{"host:0"});
}

TEST_F(Selecting, APluginThatOnlyProbesStillCounts) {
  gpu.script("probe_only\n" + fake_card("a"));
  EXPECT_EQ(select({"--memory", "4GiB"}).out, "gpu:0\n");
}

TEST_F(Selecting, AModelLargerThanTheCardSpillsToTheCpu) {
  gpu.live("status int memory.free_bytes 7500000000");
  EXPECT_EQ(select({"--memory", "14GB"}).out, "host:0\n");
  EXPECT_EQ(select({"--memory", "14GB", "--split"}).out, "gpu:0 7500000000\nhost:0 6500000000\n");
  EXPECT_EQ(select({"--memory", "1TB", "--split"}).status, 1);
}

TEST_F(Selecting, EqualCardsGoByLoadThenFreeMemoryAndRanksSpreadOverThem) {
  gpu.script(fake_card("a") + fake_card("b", 1.03e13));
  EXPECT_EQ(select({}).out, "gpu:0\n");
  for (const std::string state :
       {"real status.load 0.9", "flag status.in_use 1", "int memory.free_bytes 1000"}) {
    gpu.live("status int memory.free_bytes 8000000000\ndevice a\nstatus " + state);
    EXPECT_EQ(select({}).out, "gpu:1\n") << state;
  }
  gpu.live("device a\nstatus real status.load 0.9");
  for (const auto& [rank, id] : {std::pair("0", "gpu:0\n"), {"1", "gpu:1\n"}, {"2", "gpu:0\n"}})
    EXPECT_EQ(select({"--rank", rank}).out, id);
}

TEST_F(Selecting, ACardInUseIsNotMeasuredAndABusyOneIsNotChosen) {
  gpu.live("status flag status.in_use 1");
  EXPECT_EQ(select({}).out, "gpu:0\n");
  gpu.live("status flag status.busy 1");
  EXPECT_EQ(select({}).out, "host:0\n");
  EXPECT_THAT(select({"--gpu"}).err, HasSubstr("busy"));
  EXPECT_EQ(gpu.count("open_device"), 0);
}

TEST_F(Selecting, ACardThatFailsWhenMeasuredIsRejected) {
  for (const std::string fault : {"wrong", "on open_device crash"}) {
    gpu.live(fault);
    const value answer = select({"--json"}).json();
    EXPECT_EQ(answer.at("selected"), boost::json::array{"host:0"}) << fault;
    EXPECT_EQ(column(answer.at("rejected"), "id"), Words{"gpu:0"});
  }
}

TEST_F(Selecting, BestEffortNamesWhatIsMissing) {
  gpu.script(fake_card("a") +
             "text operation.softmax unsupported\ntext operation.gelu unsupported");
  host.script(fake_host() + "text operation.gelu unsupported");
  const Outcome strict = select({"--op", "matmul,softmax,gelu", "--no-measure"});
  EXPECT_EQ(strict.status, 1);
  EXPECT_EQ(strict.out, "");
  EXPECT_THAT(strict.err, HasSubstr("host:0: cannot run gelu"));
  const Outcome lenient = select({"--op", "matmul,softmax,gelu", "--best-effort", "--no-measure"});
  EXPECT_EQ(lenient.out, "host:0\n");
  EXPECT_EQ(lenient.err, "sonde: host:0 cannot run gelu\n");
}

TEST_F(Selecting, ExplainsTheRankingAndEachRejection) {
  gpu.script(fake_card("a") + fake_card("b") + "flag device.software 1");
  EXPECT_THAT(select({"--gpu", "--explain"}).out,
              AllOf(testing::StartsWith("gpu:0\n"), HasSubstr("roofline"), HasSubstr("selected"),
                    HasSubstr("a software device is not a GPU"), HasSubstr("host:0")));
}

TEST_F(Selecting, TorchGetsOnlyDevicesThatItCanUse) {
  EXPECT_EQ(select({"--format", "torch", "--no-measure"}).status, 1);
  host.script(fake_host() + "text framework.torch cpu");
  EXPECT_EQ(select({"--format", "torch", "--explain", "--no-measure"}).out, "cpu\n");
}

TEST_F(Selecting, AShellTakesOddNamesAsText) {
  const std::string name = "it's $(echo x) `echo y` \"z\"; *";
  gpu.script(fake_card("a") + "text visibility.GPU_VISIBLE_DEVICES " + name +
             "\ntext visibility.PATH /none\ntext visibility.A;B_MASK 1");
  const auto mask_after = [&](const std::string& more) {
    return shell(sandbox, R"sh(eval "$("$0" select --no-measure --format env )sh" + more +
                              R"sh()" && printf %s "${GPU_VISIBLE_DEVICES-unset}")sh");
  };
  EXPECT_EQ(mask_after("--explain").out, name);
  EXPECT_EQ(mask_after("--prefer cpu").out, "");
  EXPECT_THAT(select({"--format", "env", "--no-measure"}).out,
              AllOf(Not(HasSubstr("PATH")), Not(HasSubstr("B_MASK"))));
}

TEST_F(Selecting, BadUsageIsRefusedWithItsCause) {
  const auto job = [&](const std::string& text) {
    return Words{"select", "--job", sandbox.write("job.json", text)};
  };
  expect_refusal({"select", "--op", "matmull"}, "did you mean matmul?");
  expect_refusal({"select", "--memory", "lots"}, "not a size");
  expect_refusal({"select", "--split"}, "memory");
  expect_refusal({"select", "--headroom", "1"}, "headroom");
  expect_refusal({"select", "--transfer"}, "shapes");
  expect_refusal({"select", "--prefer", "tpu"}, "tpu");
  expect_refusal(job(R"({"memroy": 1})"), "memroy");
  expect_refusal(job(R"({"operations": [{"op": "add", "count": 0}]})"), "count");
  expect_refusal({"predict", "gpu:0", "--cases", sandbox.write("cases", R"({"op":"add"})")},
                 "line 1");
  expect_refusal({"compare", "gpu:0", "gpu:0"}, "two or more");
}

TEST_F(Selecting, AdviseMeasuresAndCompareReadsTheFigures) {
  gpu.script(fake_card("a") + "ceiling transfer.to_device.pageable 2e9");
  const value advice = sandbox.json({"advise", "--budget", "100"});
  EXPECT_EQ(advice.at("id"), "gpu:0");
  EXPECT_THAT(column(advice.at("advice"), "title"), testing::Contains("Pin host memory"));
  sandbox.json({"bench", "host:0"});
  EXPECT_THAT(sandbox.sonde({"compare", "host:0", "gpu:0"}).out,
              HasSubstr("gpu:0 is typically 20"));
}

}  // namespace
}  // namespace sonde::test

// Whole models on machines whose speeds are known, against arithmetic done by hand.
#include <sonde/sonde.h>

#include <atomic>
#include <sonde/sonde.hpp>
#include <thread>

#include "support/models.hpp"

namespace sonde::test {
namespace {

using boost::json::value;
using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;

class Models : public testing::Test {
 protected:
  Words asking(const char* command, Words more) const {
    more.insert(more.begin(), {command, "--model", file});
    if (std::ranges::count(more, "--threads") == 0) more.insert(more.end(), {"--threads", "8"});
    return more;
  }
  value best(Words more = {}) const {
    return sandbox.json(asking("predict", std::move(more))).at("predictions").at(0);
  }
  Outcome select(Words more = {}) const { return sandbox.sonde(asking("select", std::move(more))); }
  void add_card(const std::string& key, std::uint64_t bytes, const std::string& more = "",
                const std::string& route = "1e13 1e12") {
    machine.add_card(key, bytes, more);
    machine.add_route(key + " discrete GPU" + std::to_string(cards++) + " " + route);
  }

  Sandbox sandbox;
  PretendMachine machine{sandbox};
  std::string file = model_file(sandbox, "8b", "q8_0");
  int cards = 0;
};

// Llama 3 8B's, in Q8_0.
constexpr double in_a_layer = 4096.0 * (2 * 4096 + 2 * 1024 + 3 * 14336);
constexpr double in_the_output = 4096.0 * 128256;
constexpr double for_a_key = 32 * 32 * 2 * 256;

double token_seconds(double elements, double keys, double rate, double bandwidth) {
  return elements * (2 / rate + 34.0 / 32 / bandwidth) + keys * for_a_key / rate + 257 * 2e-6;
}

TEST_F(Models, SpeedsAreThoseOfTheWholeThoughOnlySlicesAreTimed) {
  const value answer = best({"--prompt", "20000", "--generate", "100"});
  EXPECT_EQ(answer.at("id"), "host:0");
  EXPECT_EQ(answer.at("runtime"), "pretend");
  EXPECT_EQ(answer.at_pointer("/generate/basis"), "exact");
  const double generating = token_seconds(32 * in_a_layer + in_the_output, 20050, 1e11, 5e10);
  EXPECT_NEAR(number_at(answer, "/generate/tokens_per_second") * generating, 1, 0.01);
  // The last layer's feed-forward part runs for one token alone.
  const double elements = 32 * in_a_layer - 3 * 4096.0 * 14336;
  const double reading =
      (2 * elements + 10000 * for_a_key) / 1e11 + elements * 34 / 32 / 5e10 / 500;
  EXPECT_NEAR(number_at(answer, "/prompt/tokens_per_second") * reading, 1, 0.01);
  EXPECT_LT(number_at(answer, "/prompt/low"), number_at(answer, "/prompt/tokens_per_second"));
  EXPECT_LT(number_at(answer, "/steps/0/timed_share"), 0.1);
}

TEST_F(Models, ABatchReadsTheWeightsOnce) {
  const value answer = best({"--prompt", "0", "--generate", "2", "--batch", "4", "--context", "2"});
  const double elements = 32 * in_a_layer + in_the_output;
  EXPECT_NEAR(number_at(answer, "/generate/tokens_per_second") *
                  (token_seconds(elements, 6, 1e11, 5e10) + 3 * 2 * elements / 1e11),
              4, 0.04);
  EXPECT_EQ(number_at(answer, "/placement/0/cache_bytes"), 4 * 256 * (128 << 10));
  EXPECT_FALSE(answer.as_object().contains("prompt"));
}

TEST_F(Models, ATokenReadsOnlyItsOwnExperts) {
  file = model_file(sandbox, "1b-experts", "q8_0");
  const double elements = 24 * 1024.0 * (3 * 1024 + 8 * 3 * 512) + 1024.0 * 49152;
  const double router = 24 * 1024 * 32 * (2 / 1e11 + 4 / 5e10);
  EXPECT_NEAR(number_at(best({"--prompt", "0", "--generate", "1"}), "/generate/tokens_per_second") *
                  (elements * (2 / 1e11 + 34.0 / 32 / 5e10) + router + 217 * 2e-6),
              1, 0.01);
}

TEST_F(Models, LaterAnswersAndSnapshotsMeasureNothing) {
  EXPECT_THAT(best({"--no-measure"}).at("reason").as_string().c_str(), HasSubstr("not been timed"));
  const value first = best();
  EXPECT_EQ(best({"--no-measure"}), first);
  const std::string snapshot = sandbox.write("snapshot.json", sandbox.sonde({"export"}).out);
  sandbox.environment["FAKE_RUNTIME"] = "";
  const value recorded = best({"--snapshot", snapshot});
  EXPECT_NEAR(number_at(recorded, "/generate/tokens_per_second") /
                  number_at(first, "/generate/tokens_per_second"),
              1, 1e-6);
  EXPECT_THAT(serialize(sandbox.json(asking("predict", {"--snapshot", snapshot, "--batch", "7"}))),
              HasSubstr("the snapshot has no timings"));
}

TEST_F(Models, WithNoRuntimeTheSpeedsAreEstimated) {
  machine.add_card("a", 24 * gibibyte);
  const value answer = best({"--backends", "host,card", "--context", "32k"});
  EXPECT_EQ(answer.at("id"), "card:0");
  EXPECT_EQ(answer.at("fits"), true);
  EXPECT_EQ(number_at(answer, "/placement/0/cache_bytes"), 4 * gibibyte);
  EXPECT_EQ(answer.at_pointer("/generate/basis"), "estimated");
  const Outcome outcome =
      select({"--backends", "host,card", "--context", "8k", "--format", "llama.cpp"});
  EXPECT_EQ(outcome.out, "-ngl 33 -ts 33 -c 8192 -np 1 -t 8\n");
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("no runtime to time"),
                                          testing::Not(HasSubstr("passed over"))));
}

TEST_F(Models, WithNoRuntimeCardsGoByTheirOrder) {
  for (const auto& [key, size] : {std::pair("a", 6), {"b", 6}, {"c", 6}})
    machine.add_card(key, size * gibibyte, *key == 'b' ? "status flag status.busy 1" : "");
  EXPECT_THAT(select({"--backends", "host,card", "--format", "llama.cpp"}).out,
              testing::ContainsRegex("^-ngl 33 -ts [0-9]+,0,[0-9]+ "));
}

TEST_F(Models, ACardThatTheRuntimeLacksIsPassedOver) {
  machine.add_card("a", 24 * gibibyte);
  const Outcome outcome = select();
  EXPECT_EQ(outcome.out, "host:0\n");
  EXPECT_THAT(outcome.err, HasSubstr("card:0 was passed over: the runtime here has no backend"));
  EXPECT_EQ(select({"--gpu"}).status, 1);
}

TEST_F(Models, AskingForAGpuWhereThereIsNoneSaysSo) {
  const Outcome outcome = select({"--gpu"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("there is no GPU"));
}

TEST_F(Models, TheChoiceHeedsSpeedHealthAndLoad) {
  add_card("a", 24 * gibibyte, "", "9e13 9e12 wrong");
  add_card("b", 24 * gibibyte, "status flag status.busy 1", "9e13 9e12");
  add_card("c", 24 * gibibyte, "status real status.load 0.8", "2e13 2e12");
  add_card("d", 24 * gibibyte, "", "1e12 1e11");
  add_card("e", 24 * gibibyte);
  const Outcome outcome = select({"--context", "8k", "--format", "llama.cpp"});
  EXPECT_EQ(outcome.out, "-dev GPU4 -ngl 33 -c 8192 -np 1 -t 8\n");
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("all zeros"), HasSubstr("card:1 was passed over: busy")));
  EXPECT_EQ(best().at("id"), "card:2");
}

TEST_F(Models, WhatDoesNotFitIsSpreadAndTimedSo) {
  add_card("a", 16 * gibibyte, "status int memory.free_bytes 4294967296");
  const value answer = best({"card:0", "--prompt", "512", "--generate", "1", "--context", "513"});
  EXPECT_EQ(answer.at("fits"), false);
  const double on_card = number_at(answer, "/placement/0/layers");
  // After 512 MiB for its driver, the buffers and the output, it has room for so many of 221 MiB.
  EXPECT_EQ(on_card, 13);
  const double share = (on_card - 1) / 32;
  const double seconds = share * token_seconds(32 * in_a_layer, 513, 1e13, 1e12) +
                         in_the_output * 34 / 32 / 1e12 +
                         (1 - share) * token_seconds(32 * in_a_layer, 513, 1e11, 5e10);
  EXPECT_NEAR(number_at(answer, "/generate/tokens_per_second") * seconds, 1, 0.01);
  // For a prompt, the host's weights cross the link and the card computes.
  const double reading =
      2 * 512 * 31.2 * in_a_layer / 1e13 + (1 - share) * 32 * in_a_layer * 34 / 32 / 1e10;
  EXPECT_NEAR(number_at(answer, "/prompt/seconds") / reading, 1, 0.03);
  EXPECT_EQ(answer.at_pointer("/prompt/basis"), "estimated");

  EXPECT_EQ(number_at(answer, "/longest_context"), 32768);

  add_card("b", 7 * gibibyte);
  // Of their 11 GiB, 7.4 go to weights, 1 to drivers and 0.5 to buffers. Layers do not fill the
  // rest.
  EXPECT_NEAR(number_at(best(), "/longest_context"), 2 * 8192, 1024);
  EXPECT_THAT(select({"--format", "llama.cpp"}).out,
              testing::ContainsRegex("^-dev GPU.,GPU. -ngl 33 -ts [0-9]+,[0-9]+ "));
}

TEST_F(Models, TheDefaultContextIsThatOfLlamaCpp) {
  add_card("a", 12 * gibibyte);
  const value roomy = best();
  EXPECT_EQ(roomy.at("memory_bytes"), best({"--context", "4k"}).at("memory_bytes"));
  // It grows until 1 GiB of the card is left.
  const std::string context = serialize(roomy.at("context"));
  EXPECT_NEAR(number_at(best({"--context", context}), "/memory_bytes"), 11.0 * gibibyte, 40 << 20);
  EXPECT_THAT(select({"--format", "llama.cpp"}).out, HasSubstr(" -c " + context + " "));
  // Half of the host's memory is left to other programs.
  const auto with_headroom = [&](const char* backends, const char* share) {
    const Words words{"--backends", backends, "--headroom", share};
    return sandbox.json(asking("select", words)).at("predictions").at(0);
  };
  const value crowded = with_headroom("host", "0.6875");
  EXPECT_NEAR(number_at(crowded, "/placement/0/cache_bytes"), 1.7 * gibibyte, 0.2 * gibibyte);
  // Layers leave a card sooner than the context goes under 4,096.
  const value spread = with_headroom("host,card,pretend", "0.3");
  EXPECT_EQ(spread.at("fits"), false);
  EXPECT_EQ(spread.at("context"), 4096);
}

TEST_F(Models, AContextThatIsAskedForHasItsSpeedWhenFull) {
  const value answer = best({"--context", "32k"});
  const double elements = 32 * in_a_layer + in_the_output;
  for (const auto& [phase, keys] : {std::pair("/generate/tokens_per_second", 576),
                                    {"/generate_when_full/tokens_per_second", 32704}})
    EXPECT_NEAR(number_at(answer, phase) * token_seconds(elements, keys, 1e11, 5e10), 1, 0.01);
  EXPECT_FALSE(best({"--context", "640"}).as_object().contains("generate_when_full"));
}

TEST_F(Models, APredictionLeavesOutBusyProcessorsAsASelectionDoes) {
  std::atomic<bool> is_done = false;
  std::vector<std::thread> work(2);
  for (std::thread& one : work) {
    one = std::thread([&] {
      while (!is_done) {
      }
    });
  }
  for (const char* command : {"predict", "select"})
    EXPECT_LT(number_at(sandbox.json({command, "--model", file}), "/predictions/0/threads"), 8);
  is_done = true;
  for (std::thread& one : work) one.join();
}

TEST_F(Models, TheRangeOfADisturbedTimingReachesWhatTheCeilingsAllow) {
  sandbox.environment["FAKE_RUNTIME"] = sandbox.write("slow", "cpu cpu CPU0 1e9 5e8 uneven\n");
  const value answer = best({"--prompt", "0"});
  EXPECT_EQ(answer.at_pointer("/generate/disturbed"), true);
  // At its ceilings, the host is a hundred times as fast.
  EXPECT_GT(number_at(answer, "/generate/high"),
            100 * number_at(answer, "/generate/tokens_per_second"));
}

TEST_F(Models, NoRoomAnywhereIsNoChoice) {
  const Outcome outcome = select({"--context", "1000000"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("and has 64 GiB"));
  // Beside 8 GiB of weights, each sequence has 3.5 GiB, at 128 KiB for a token.
  EXPECT_NEAR(number_at(best({"--context", "32k", "--batch", "16"}), "/longest_context"),
              3.5 * 8192, 512);
}

TEST_F(Models, BadQuestionsNameTheirCause) {
  for (const auto& [words, message] :
       {std::pair<Words, const char*>{{"--context", "100"}, "no room for a prompt of 512"},
        {{"--prompt", "0", "--generate", "0"}, "both be 0"},
        {{"--batch", "0"}, "1 to 256"},
        {{"--prompt", "-1"}, "--prompt"},
        {{"--runtime", "vllm"}, "choose from ggml, pretend"},
        {{"--weights", "q9"}, "q8_0"},
        {{"nowhere:0"}, "choose from"},
        {{"--op", "matmul"}, "--op"}}) {
    const Outcome outcome = sandbox.sonde(asking("predict", words));
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Models, ARuntimesRoutesTakeNoOtherJob) {
  add_card("a", 24 * gibibyte);
  const value chips = sandbox.json({"list", "--physical"}).at("physical");
  EXPECT_EQ(chips.as_array().size(), 2) << chips;
  for (const char* command : {"ops", "bench", "status"}) {
    const value answer = sandbox.json({command});
    EXPECT_FALSE(contains(serialize(answer), "pretend:")) << command;
  }
  EXPECT_EQ(sandbox.sonde({"select", "--backends", "pretend"}).status, 1);
  EXPECT_EQ(sandbox.sonde({"check", "--json"}).json().at("failures"), boost::json::array());
  EXPECT_EQ(sandbox.sonde({"doctor"}).status, 0);
}

TEST_F(Models, TheInterfacesAgree) {
  add_card("a", 6 * gibibyte);
  for (const auto& [name, text] : sandbox.environment) {
    if (name.starts_with("SONDE_") || name == "FAKE_RUNTIME") setenv(name.c_str(), text.c_str(), 1);
  }
  // Only the first measures: on a busy machine, each of the others would time some steps again.
  const value measured = boost::json::parse(
      report(Registry().select_model(file, {.generate = 0, .threads = 8}), Format::json));
  EXPECT_EQ(measured.at_pointer("/predictions/0/steps/0/basis"), "exact");
  const value command = sandbox.json(asking("select", {"--generate", "0", "--no-measure"}));
  EXPECT_EQ(measured, command);

  sonde_registry* registry = nullptr;
  ASSERT_EQ(sonde_open(nullptr, &registry), nullptr);
  const std::uint64_t none = 0;
  sonde_model_use use{};
  use.struct_size = sizeof use;
  use.threads = 8;
  use.generate = &none;
  const double no_time = 0;
  use.budget_seconds = &no_time;
  char* text = nullptr;
  ASSERT_EQ(sonde_select_model(registry, file.c_str(), &use, SONDE_JSON, &text), nullptr);
  EXPECT_EQ(boost::json::parse(text), command);
  sonde_free(text);
  ASSERT_EQ(sonde_select_for_llama_cpp(registry, file.c_str(), &use, &text), nullptr);
  EXPECT_EQ(std::string(text) + "\n",
            select({"--generate", "0", "--no-measure", "--format", "llama.cpp"}).out);
  sonde_free(text);
  sonde_close(registry);
}

TEST_F(Models, AJobHasATableByChipAndItsSteps) {
  machine.add_card("a", gibibyte);
  const std::string job = sandbox.write("job.json", R"({"memory": "2GiB", "operations": [
      {"op": "matmul", "shape": "64x64x64", "count": 10, "reuse": true}, {"op": "matmul", "shape": "128x128x128", "count": 100, "reuse": true}]})");
  const value all = sandbox.json({"predict", "--job", job, "--budget", "100"}).at("predictions");
  ASSERT_EQ(all.as_array().size(), 2);
  EXPECT_EQ(all.at_pointer("/0/id"), "host:0");
  EXPECT_NEAR(number_at(all, "/0/seconds") / (2 * 810 * 262144 / 1e11), 1, 0.01);
  EXPECT_EQ(number_at(all, "/0/steps/0/count"), 100);
  EXPECT_EQ(all.at_pointer("/1/fits"), false);
  EXPECT_THAT(sandbox.sonde({"predict", "host:0", "--job", job}).out, HasSubstr("99%"));
}

}  // namespace
}  // namespace sonde::test

// What a host pays for each call. It needs a calibrated CPU and seven cards with recorded timings,
// which the suite prepares in the folders that SONDE_CACHE_DIR and SONDE_DATA_DIR name.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <sonde/sonde.hpp>

namespace {

// Too many for a branch predictor to learn their ways through a model.
constexpr std::size_t case_count = 4096;

std::vector<sonde::Case> varied_matmuls() {
  std::seed_seq seed{1};
  std::mt19937 chance(seed);
  std::uniform_real_distribution<double> exponent(6, 10);
  const auto side = [&] { return static_cast<std::uint64_t>(std::exp2(exponent(chance))); };
  std::vector<sonde::Case> cases(case_count, {"matmul", sonde::DataType::f32});
  for (sonde::Case& what : cases) what.shape = {side(), side(), side()};
  return cases;
}

void predict(benchmark::State& state, std::string_view device) {
  const sonde::Registry registry;
  const std::vector<sonde::Case> cases = varied_matmuls();
  const auto first = registry.predict(device, cases.front());
  if (!first || first->basis != sonde::Basis::model) state.SkipWithError("no model is fitted");
  for (std::size_t i = 0; state.KeepRunning(); ++i)
    benchmark::DoNotOptimize(registry.predict(device, cases[i % case_count]));
}

void select_among_eight(benchmark::State& state) {
  sonde::Registry registry;
  std::vector<sonde::Job> jobs;
  jobs.reserve(case_count);
  for (const sonde::Case& what : varied_matmuls()) {
    const sonde::Shape& size = what.shape;
    jobs.push_back({.steps = {{what}},
                    .bytes_to_device = 4 * (size[0] + size[1]) * size[2],
                    .bytes_to_host = 4 * size[0] * size[1]});
  }
  const sonde::Constraints eight{.backends = {"cpu", "recorded"}};
  const auto has_model = [](const auto& one) { return one.time.basis == sonde::Basis::model; };
  if (std::ranges::count_if(registry.select(jobs.front(), eight).ranking, has_model) != 8)
    state.SkipWithError("it needs eight devices, each with a fitted model");
  for (std::size_t i = 0; state.KeepRunning(); ++i)
    benchmark::DoNotOptimize(registry.select(jobs[i % case_count], eight));
}

}  // namespace

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 2;
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered.
  benchmark::RegisterBenchmark("predict, calibrated CPU", predict, "cpu:0");
  benchmark::RegisterBenchmark("predict, recorded H100", predict, "recorded:0");
  benchmark::RegisterBenchmark("select among 8 devices", select_among_eight);
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}

// What a host pays at start-up, in C++ and in C. It needs a warm cache.
#include <benchmark/benchmark.h>
#include <sonde/sonde.h>

#include <sonde/sonde.hpp>

namespace {

sonde_devices* select_in_c(benchmark::State& state) {
  sonde_registry* registry = nullptr;
  sonde_devices* selected = nullptr;
  sonde_error* error = sonde_open(nullptr, &registry);
  if (error == nullptr) error = sonde_select(registry, nullptr, nullptr, &selected);
  if (error != nullptr) state.SkipWithError(error->message);
  sonde_free(error);
  sonde_close(registry);
  return selected;
}

void open_in_cxx(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(sonde::Registry().select());
}

void open_in_c(benchmark::State& state) {
  while (state.KeepRunning()) sonde_devices_free(select_in_c(state));
}

void read_in_cxx(benchmark::State& state) {
  const auto machine = sonde::Registry().machine();
  const sonde::Properties& properties = machine->device("cpu:0").properties;
  while (state.KeepRunning()) benchmark::DoNotOptimize(properties.count(SONDE_KEY_MEMORY_TOTAL));
}

void read_in_c(benchmark::State& state) {
  sonde_devices* selected = select_in_c(state);
  const sonde_device_info* best = sonde_devices_at(selected, 0);
  sonde_value value{};
  value.struct_size = sizeof value;
  while (state.KeepRunning())
    benchmark::DoNotOptimize(sonde_property(best, SONDE_KEY_MEMORY_TOTAL, &value));
  sonde_devices_free(selected);
}

// NOLINTBEGIN(cert-err58-cpp, clang-analyzer-cplusplus.NewDeleteLeaks): the library's own way.
BENCHMARK(open_in_cxx)->Name("open a registry and select, C++");
BENCHMARK(open_in_c)->Name("open a registry and select, C");
BENCHMARK(read_in_cxx)->Name("read a property, C++");
BENCHMARK(read_in_c)->Name("read a property, C");
// NOLINTEND(cert-err58-cpp, clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace

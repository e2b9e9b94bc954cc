// What the libFuzzer targets share. Each defines fuzz(), and runs in a folder of its own.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace sonde::test {

void fuzz(std::string_view input);

inline void require(bool holds, const char* invariant) {
  if (holds) return;
  std::fprintf(stderr, "This does not hold: %s\n", invariant);
  std::abort();
}

// Nothing if it throws a `Refusal`. Any other exception is a finding.
template <class Refusal = std::exception, class Read>
auto accepted(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace sonde::test

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  sonde::test::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}

// The fake answers from the file LIBRARY.txt, and writes what it did to LIBRARY.log.
//
// Each line is a name and a value. A line "card" begins a device; those before the first describe
// the driver. A later line replaces an earlier one. fake.hpp has examples.
//
// A line that begins with a function's name makes it misbehave: crash, hang, exit, print, skip
// (succeed and do nothing) or an error code. One under a card applies to that card alone.
#pragma once

#include <level_zero/zes_api.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fake {

struct Section {
  std::string text(const std::string& name) const;
  std::uint64_t number(const std::string& name, std::uint64_t otherwise = 0) const;

  std::map<std::string, std::string> lines;
};

const Section& driver();
const std::vector<Section>& cards();

void log(const std::string& line);
// Ends the process if the caller has broken one of the API's rules.
void require(bool holds, const std::string& rule);
// What the function must return at once, if anything.
std::optional<ze_result_t> misbehave(const char* function, const Section* card = nullptr);

// Answers one of the calls that count items and then list them.
template <class Item, class Fill>
ze_result_t answer_list(std::size_t available, std::uint32_t* count, Item* items, Fill fill) {
  const bool counting = *count == 0 || items == nullptr;
  if (counting || *count > available) *count = available;
  for (std::uint32_t i = 0; !counting && i < *count; ++i) fill(items[i], i);
  return ZE_RESULT_SUCCESS;
}

}  // namespace fake

#define FAKE_ENTER(card) \
  if (const auto fault = fake::misbehave(__func__, card)) return *fault

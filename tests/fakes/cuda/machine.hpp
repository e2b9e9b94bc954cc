// The machine that the fake libraries play: the recording, under the settings of fake.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <source_location>
#include <string>

namespace sonde::fake {

inline constexpr int any_card = -1;

// Cards are numbered here as they are installed, whatever the mask.
std::optional<std::string> text(const std::string& name, int card = any_card);
std::optional<std::int64_t> number(const std::string& name, int card = any_card);
std::optional<std::int64_t> attribute(int id, int card);

int card_count();
// With its prefix: GPU-11111111-2222-...
std::string uuid_of(int card);
// This process's references to a card's primary context.
int& context_references(int card);

void log(const std::string& event);

// Misbehaves as the settings ask, and gives the error code to return, or 0.
unsigned misbehave(const std::string& function, int card = any_card);
// The same for the function that contains `where`.
unsigned fault(int card = any_card, std::source_location where = std::source_location::current());

// Copies as drivers do: text that fills the field gets no terminator.
void copy_text(const std::string& from, char* to, std::size_t size);

}  // namespace sonde::fake

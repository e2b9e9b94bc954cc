// Numbers and names, spelt for other programs.
#pragma once

#include <sonde/model.hpp>
#include <string>
#include <string_view>

namespace sonde::formats {

// The fewest digits that read back as the same number. Empty unless it is finite.
std::string exact_number(double value);

// Valid UTF-8 of at most `limit` bytes, 16 or more. What is cut ends in a digest of the whole, so
// that texts stay apart.
std::string cut_with_digest(std::string_view text, std::size_t limit);

// The ASCII letters and digits of a name, in lower case, with `joint` between its words and none
// at either end. What is in brackets is left out: "Intel(R) Arc(tm) A770 (DG2)" is intel-arc-a770.
// Empty only for an empty name, and never over 48 characters.
std::string slug(std::string_view name, char joint);

// A line that starts with # and says of which host and when. Empty for the live machine.
std::string origin_comment(const Machine& machine);

}  // namespace sonde::formats

#pragma once

#include <charconv>
#include <string_view>

namespace sonde {

// As std::from_chars for a double, which Apple's C++ library lacks. No locale affects it.
std::from_chars_result read_real(std::string_view text, double& value);

}  // namespace sonde

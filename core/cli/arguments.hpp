#pragma once

#include "commands.hpp"

namespace sonde::cli {

// Null if it has printed the help or the version instead. Throws InputError.
Command parse_arguments(int count, char** words, Arguments& arguments);

}  // namespace sonde::cli

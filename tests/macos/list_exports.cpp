// list_exports FILE: what `sonde plugin check` would see of a Mach-O file. For
// scripts/lib/macos.sh.
#include <cstdio>

#include "platform/macho.hpp"

int main(int count, char** words) {
  const auto names = count == 2 ? sonde::platform::macho_exports(words[1]) : std::nullopt;
  if (!names) return 1;
  for (const std::string& name : *names) std::puts(name.c_str());
}

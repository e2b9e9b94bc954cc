#include "machine/isa.hpp"

#include "machine/arm.hpp"
#include "machine/text.hpp"
#include "machine/x86.hpp"

namespace sonde::cpu {

std::vector<std::string_view> Isa::names() const {
  return neon ? arm_names(*this) : x86_names(*this);
}

Isa host_isa() {
#ifdef __aarch64__
  return host_arm_isa();
#else
  return host_x86_isa();
#endif
}

Isa isa_in_cpuinfo(const std::string& cpuinfo) {
  for (const std::string& line : split(cpuinfo, '\n')) {
    if (line.starts_with("flags")) return x86_isa_named(split(line, ' '));
    if (line.starts_with("Features")) return arm_isa_named(split(line, ' '));
  }
  return {};
}

}  // namespace sonde::cpu

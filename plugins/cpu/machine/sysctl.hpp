// The named values in which macOS describes a machine: this one's, or a recording's.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace sonde::cpu {

// What is unknown is empty, or 0.
class Sysctl {
 public:
  // Nothing, except on macOS.
  static std::optional<Sysctl> host();
  // The tree's sysctl.txt, which holds what `sysctl -a` prints. Without one, the host's.
  static std::optional<Sysctl> under(const std::string& sysroot);

  bool is_recorded() const { return recorded_.has_value(); }
  std::string text(const std::string& name) const;
  std::uint64_t number(const std::string& name) const;

 private:
  std::optional<std::map<std::string, std::string>> recorded_;
};

}  // namespace sonde::cpu

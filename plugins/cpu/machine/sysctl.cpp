#include "machine/sysctl.hpp"

#include <array>
#include <cstring>

#include "machine/text.hpp"

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

namespace sonde::cpu {
namespace {

// A text with its terminator, or an integer of 4 or 8 bytes.
std::string host_bytes([[maybe_unused]] const std::string& name) {
#ifdef __APPLE__
  std::array<char, 256> bytes{};
  std::size_t size = bytes.size();
  if (sysctlbyname(name.c_str(), bytes.data(), &size, nullptr, 0) == 0) return {bytes.data(), size};
#endif
  return {};
}

}  // namespace

std::optional<Sysctl> Sysctl::host() {
#ifdef __APPLE__
  return Sysctl();
#else
  return std::nullopt;
#endif
}

std::optional<Sysctl> Sysctl::under(const std::string& sysroot) {
  std::string listing = sysroot.empty() ? "" : text_at(sysroot + "/sysctl.txt");
  if (listing.empty()) return host();
  if (listing.starts_with("\xEF\xBB\xBF")) listing.erase(0, 3);
  std::erase(listing, '\r');
  Sysctl recording;
  auto& values = recording.recorded_.emplace();
  for (const std::string& line : split(listing, '\n')) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos) values[line.substr(0, colon)] = line.substr(colon + 2);
  }
  return recording;
}

std::string Sysctl::text(const std::string& name) const {
  if (!recorded_) return plugin::bounded_text(host_bytes(name));
  const auto found = recorded_->find(name);
  return found == recorded_->end() ? "" : found->second;
}

std::uint64_t Sysctl::number(const std::string& name) const {
  if (recorded_) return std::max<std::int64_t>(plugin::parse_integer(text(name)).value_or(0), 0);
  const std::string bytes = host_bytes(name);
  std::uint64_t value = 0;
  if (bytes.size() <= sizeof value) std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

}  // namespace sonde::cpu

#include "registry.hpp"

#include <cstring>

#include "messages.hpp"

// IOKit deals in Core Foundation's values, which answer to Foundation's messages.
namespace sonde::metal {
namespace {

bool is_a(Id value, const char* class_name) {
  return send::is_kind_of(value, class_named(class_name)) != 0;
}

// A number, or the four bytes in which firmware gives one. None here can be negative.
std::optional<std::int64_t> number_of(Id value) {
  if (is_a(value, "NSNumber") && send::long_long_value(value) >= 0)
    return send::long_long_value(value);
  std::uint32_t word = 0;
  if (!is_a(value, "NSData") || send::length(value) != sizeof word) return std::nullopt;
  std::memcpy(&word, send::bytes(value), sizeof word);
  return word;
}

}  // namespace

RegistryEntry::RegistryEntry(std::uint64_t id) {
  constexpr Port default_port = 0;
  auto* describe = iokit_.get<Id(std::uint64_t)>("IORegistryEntryIDMatching");
  auto* find = iokit_.get<Port(Port, Id)>("IOServiceGetMatchingService");
  entry_ = find(default_port, describe(id));  // It releases the description.
}

RegistryEntry::~RegistryEntry() {
  if (entry_ != 0) release_(entry_);
}

Owned RegistryEntry::property(const char* key) const {
  if (entry_ == 0) return nullptr;
  constexpr std::uint32_t recursively = 1;
  constexpr std::uint32_t through_parents = 2;
  auto* search = iokit_.get<Id(Port, const char*, Id, const void*, std::uint32_t)>(
      "IORegistryEntrySearchCFProperty");
  return Owned(
      search(entry_, "IOService", make_string(key), nullptr, recursively | through_parents));
}

std::optional<std::int64_t> RegistryEntry::number(const char* key) const {
  return number_of(property(key).get());
}

std::string RegistryEntry::text(const char* key) const {
  const Owned value = property(key);
  return is_a(value.get(), "NSString") ? text_of(value.get()) : "";
}

Owned RegistryEntry::dictionary(const char* key) const {
  Owned value = property(key);
  if (!is_a(value.get(), "NSDictionary")) value.reset();
  return value;
}

std::optional<std::int64_t> number_in(const Owned& dictionary, const char* key) {
  return number_of(send::object_for(dictionary.get(), make_string(key)));
}

}  // namespace sonde::metal

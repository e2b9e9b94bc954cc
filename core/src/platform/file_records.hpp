#pragma once

#include <cstdint>
#include <vector>

#include "platform/descriptor.hpp"

namespace sonde::platform {

// A table in a binary file. Empty unless the file has it all, and it is at most 256 MiB.
template <class Record>
std::vector<Record> records_at(const Descriptor& file, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t largest_table = 256 << 20;
  std::vector<Record> records(bytes <= largest_table ? bytes / sizeof(Record) : 0);
  const std::size_t wanted = records.size() * sizeof(Record);
  if (pread(file.get(), records.data(), wanted, static_cast<off_t>(offset)) !=
      static_cast<ssize_t>(wanted)) {
    records.clear();
  }
  return records;
}

}  // namespace sonde::platform

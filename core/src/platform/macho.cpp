// The layouts are those of <mach-o/loader.h>, <mach-o/nlist.h> and <mach-o/fat.h>.
#include "platform/macho.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "platform/file_records.hpp"

namespace sonde::platform {
namespace {

struct MachHeader {
  std::uint32_t magic, cpu, cpu_variant, file_type, commands, command_bytes, flags, reserved;
};

struct MachSymbol {
  std::uint32_t name;
  std::uint8_t type, section;
  std::uint16_t description;
  std::uint64_t value;
};

// Where each architecture's part begins.
std::vector<std::uint64_t> part_offsets(const Descriptor& file) {
  constexpr std::uint32_t universal = 0xCAFEBABE;
  constexpr std::uint32_t most_parts = 32;
  struct Part {
    std::uint32_t cpu, cpu_variant, offset, bytes, alignment;
  };
  const auto header = records_at<std::uint32_t>(file, 0, 8);
  if (header.empty() || ntohl(header[0]) != universal) return {0};
  const std::uint32_t count = std::min<std::uint32_t>(ntohl(header[1]), most_parts);
  std::vector<std::uint64_t> offsets;
  for (const Part& part : records_at<Part>(file, 8, count * sizeof(Part)))
    offsets.push_back(ntohl(part.offset));
  return offsets;
}

bool is_exported(const MachSymbol& symbol) {
  constexpr std::uint8_t debugging = 0xE0;
  constexpr std::uint8_t hidden = 0x10;
  constexpr std::uint8_t defined = 0x0E;
  constexpr std::uint8_t external = 0x01;
  return (symbol.type & (debugging | hidden | external)) == external &&
         (symbol.type & defined) != 0;
}

// `command` is an LC_SYMTAB: its kind and size, then the place and size of symbols and of names.
std::vector<std::string> exports_in(const Descriptor& file, std::uint64_t part,
                                    const std::uint32_t* command) {
  auto text = records_at<char>(file, part + command[4], command[5]);
  text.push_back('\0');
  std::vector<std::string> names;
  for (const MachSymbol& symbol :
       records_at<MachSymbol>(file, part + command[2], command[3] * sizeof(MachSymbol))) {
    if (!is_exported(symbol) || symbol.name >= text.size() - 1) continue;
    const char* name = &text[symbol.name];
    names.emplace_back(*name == '_' ? name + 1 : name);
  }
  return names;
}

}  // namespace

std::optional<std::vector<std::string>> macho_exports(const std::string& path) {
  constexpr std::uint32_t magic_64 = 0xFEEDFACF;
  constexpr std::uint32_t symbol_table = 0x2;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  for (const std::uint64_t part : part_offsets(file)) {
    const auto header = records_at<MachHeader>(file, part, sizeof(MachHeader));
    if (header.empty() || header[0].magic != magic_64) continue;
    const auto words =
        records_at<std::uint32_t>(file, part + sizeof(MachHeader), header[0].command_bytes);
    for (std::size_t at = 0; at + 6 <= words.size() && words[at + 1] >= 8;
         at += words[at + 1] / 4) {
      if (words[at] == symbol_table) return exports_in(file, part, &words[at]);
    }
    break;
  }
  return std::nullopt;
}

}  // namespace sonde::platform

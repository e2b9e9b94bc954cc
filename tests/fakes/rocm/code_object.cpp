#include "code_object.hpp"

#include <elf.h>

#include <boost/json/value.hpp>
#include <cstring>
#include <span>
#include <stdexcept>

namespace sonde::fake {
namespace {

namespace json = boost::json;

// The part of MessagePack that the metadata uses.
class Unpacker {
 public:
  explicit Unpacker(const char* start) : at_(start) {}

  json::value next() {
    const std::uint64_t tag = number(1);
    if (tag < 0x80) return static_cast<std::int64_t>(tag);
    if (tag < 0x90 || tag == 0xDE) return map(tag == 0xDE ? number(2) : tag & 15);
    if (tag < 0xA0 || tag == 0xDC) return list(tag == 0xDC ? number(2) : tag & 15);
    if (tag < 0xC0 || tag == 0xD9) return text(tag == 0xD9 ? number(1) : tag & 31);
    if (tag == 0xC2 || tag == 0xC3) return tag == 0xC3;
    if (tag >= 0xCC && tag <= 0xCF) return static_cast<std::int64_t>(number(1 << (tag - 0xCC)));
    throw std::runtime_error("the metadata is damaged");
  }

 private:
  std::uint64_t number(int bytes) {
    std::uint64_t value = 0;
    while (bytes-- > 0) value = value << 8 | static_cast<std::uint8_t>(*at_++);
    return value;
  }
  json::value text(std::size_t size) {
    at_ += size;
    return json::string(at_ - size, size);
  }
  json::value list(std::size_t size) {
    json::array all;
    while (size-- > 0) all.push_back(next());
    return all;
  }
  json::value map(std::size_t size) {
    json::object all;
    while (size-- > 0) {
      const json::value key = next();
      all[key.as_string()] = next();
    }
    return all;
  }

  const char* at_;
};

struct Descriptor {
  std::uint32_t shared_bytes, private_bytes, argument_bytes;
  std::uint8_t others[44];
  std::uint16_t properties;
};

KernelCode read_kernel(const json::value& metadata, const Descriptor& descriptor) {
  KernelCode kernel;
  for (const json::value& argument : metadata.at(".args").as_array()) {
    if (argument.at(".value_kind").as_string().starts_with("hidden")) continue;
    kernel.offsets_and_sizes.emplace_back(argument.at(".offset").as_int64(),
                                          argument.at(".size").as_int64());
  }
  kernel.most_threads = metadata.at(".max_flat_workgroup_size").as_int64();
  kernel.shared_bytes = descriptor.shared_bytes;
  kernel.is_wave32 = (descriptor.properties & 1 << 10) != 0;
  if (metadata.at(".wavefront_size") != (kernel.is_wave32 ? 32 : 64) ||
      metadata.at(".kernarg_segment_size") != descriptor.argument_bytes) {
    throw std::runtime_error("a kernel's descriptor and metadata disagree");
  }
  return kernel;
}

}  // namespace

CodeObject read_code_object(const char* file) {
  constexpr int hsa_abi = 64;
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(file);
  if (std::strncmp(file, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_AMDGPU ||
      header.e_type != ET_DYN || header.e_ident[EI_OSABI] != hsa_abi) {
    throw std::runtime_error("not a linked HSA code object");
  }
  CodeObject object;
  object.version = header.e_ident[EI_ABIVERSION] + 2;
  object.flags = header.e_flags;
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(file + header.e_shoff),
                           header.e_shnum);
  json::value metadata;
  std::map<std::string, const Descriptor*> symbols;
  for (const Elf64_Shdr& section : sections) {
    const char* start = file + section.sh_offset;
    if (section.sh_type == SHT_NOTE)
      metadata = Unpacker(start + sizeof(Elf64_Nhdr) + 8).next();  // After "AMDGPU".
    if (section.sh_type != SHT_DYNSYM) continue;
    for (const Elf64_Sym& symbol :
         std::span(reinterpret_cast<const Elf64_Sym*>(start), section.sh_size / sizeof(Elf64_Sym))
             .subspan(1)) {
      const std::string name = file + sections[section.sh_link].sh_offset + symbol.st_name;
      if (symbol.st_shndx == SHN_UNDEF) object.undefined_symbols.push_back(name);
      if (!name.ends_with(".kd")) continue;
      const Elf64_Shdr& home = sections[symbol.st_shndx];
      symbols[name] = reinterpret_cast<const Descriptor*>(file + home.sh_offset + symbol.st_value -
                                                          home.sh_addr);
    }
  }
  object.target = metadata.at("amdhsa.target").as_string().c_str();
  for (const json::value& kernel : metadata.at("amdhsa.kernels").as_array()) {
    object.kernels[kernel.at(".name").as_string().c_str()] =
        read_kernel(kernel, *symbols.at(kernel.at(".symbol").as_string().c_str()));
  }
  return object;
}

}  // namespace sonde::fake

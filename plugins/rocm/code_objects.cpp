#include "code_objects.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <initializer_list>

namespace sonde::rocm {
namespace {

const std::initializer_list<CodeObject> code_objects = {
#include "images.inc"
};

// EF_AMDGPU_MACH, the low byte of an object's flags, for those that run another's code.
constexpr auto machine_numbers = std::to_array<std::pair<std::string_view, char>>({
    {"gfx902", 0x2d},  {"gfx904", 0x2e},  {"gfx909", 0x31},  {"gfx90c", 0x32},  {"gfx941", 0x4b},
    {"gfx1011", 0x34}, {"gfx1012", 0x35}, {"gfx1013", 0x42}, {"gfx1031", 0x37}, {"gfx1032", 0x38},
    {"gfx1033", 0x39}, {"gfx1034", 0x3e}, {"gfx1035", 0x3d}, {"gfx1036", 0x45}, {"gfx1100", 0x41},
    {"gfx1101", 0x46}, {"gfx1103", 0x44}, {"gfx1150", 0x43}, {"gfx1151", 0x4a}, {"gfx1152", 0x55},
    {"gfx1201", 0x4e},
});

}  // namespace

std::string CodeObject::image() const {
  std::string bytes(kit::find_embedded(kit::rocm_files(), file));
  for (const auto& [name, number] : machine_numbers) {
    if (name != processor) continue;
    bytes.at(offsetof(Elf64_Ehdr, e_flags)) = number;
    // The metadata names it too. The names within a family are of one length.
    const std::string triple = "amdgcn-amd-amdhsa--";
    bytes.replace(bytes.find(triple + std::string(compiled_for)) + triple.size(), name.size(),
                  name);
  }
  return bytes;
}

const CodeObject* find_code_object(std::string_view processor, const std::string& kernel) {
  const std::string descriptor = "sonde_" + kernel + ".kd";
  const auto* found = std::ranges::find_if(code_objects, [&](const CodeObject& object) {
    return object.processor == processor &&
           kit::find_embedded(kit::rocm_files(), object.file).find(descriptor) !=
               std::string_view::npos;
  });
  return found == code_objects.end() ? nullptr : found;
}

}  // namespace sonde::rocm

#include "sources.hpp"

#include <sonde/error.hpp>
#include <sonde/kit/compiling.hpp>
#include <sstream>

#include "kernels/tiles.h"

namespace sonde::kit {
std::span<const EmbeddedFile> metal_sources();
}

namespace sonde::metal {
namespace {

std::string file_text(std::string_view name) {
  return kit::spliced_source(kit::metal_sources(), name);
}

// From "-DNAME=VALUE -DNAME".
std::string definitions_from(std::string_view options) {
  std::istringstream words{std::string(options)};
  std::string text;
  for (std::string word; words >> word;) {
    if (word.find('=') == std::string::npos) word += "=1";
    word[word.find('=')] = ' ';
    text += "#define " + word.substr(2) + "\n";
  }
  return text;
}

KernelSource matrix_source(const std::string& element) {
  return {"#define ELEMENT " + element + "\n" + file_text("tile_product.metal"),
          "sonde_tile_product", TILE_SIMD_WIDTH * TILE_GROUPS_IN_WORKGROUP, TILE_SIMD_WIDTH};
}

}  // namespace

KernelSource kernel_source(const std::string& name) {
  if (name == "tile_product_f32") return matrix_source("float");
  if (name == "tile_product_f16") return matrix_source("half");
  if (name == "tile_product_bf16") return matrix_source("bfloat");
  const kit::KernelInfo* kernel = kit::find_kernel(name);
  if (kernel == nullptr) throw PluginError(SONDE_UNSUPPORTED, "no kernel is named " + name);
  // Metal's header comes first, where none of a kernel's macros can reach it.
  return {"#include <metal_stdlib>\n#define SK_NAME " + name + "\n" +
              definitions_from(kernel->defines) + file_text("prelude/metal.h") +
              file_text("prelude/common.h") + file_text(kernel->file),
          "sonde_" + name, kernel->workgroup};
}

}  // namespace sonde::metal

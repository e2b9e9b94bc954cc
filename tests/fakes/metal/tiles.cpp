#include "objects.hpp"

// After every other header, as it turns Metal's keywords into macros.
#include <metal_stdlib>

namespace fake_metal {
namespace {

#define ELEMENT float
#include "kernels/tile_product.metal"
#undef ELEMENT
#define ELEMENT half
#include "kernels/tile_product.metal"
#undef ELEMENT
#define ELEMENT bfloat
#include "kernels/tile_product.metal"

}  // namespace

void run_tile_product(const std::string& element, const std::array<void*, 8>& buffers,
                      unsigned iterations, unsigned workgroups, unsigned simd_groups) {
  const auto run = [&]<class Element>(Element /*type*/) {
    for (unsigned group = 0; group < workgroups * simd_groups; ++group) {
      sonde_tile_product(static_cast<Element*>(buffers[0]), static_cast<Element*>(buffers[1]),
                         static_cast<float*>(buffers[2]), iterations, group / simd_groups,
                         group % simd_groups);
    }
  };
  require(!element.empty(), "a kernel that the fake cannot run");
  if (element == "float") return run(float{});
  element == "half" ? run(half{}) : run(bfloat{});
}

}  // namespace fake_metal

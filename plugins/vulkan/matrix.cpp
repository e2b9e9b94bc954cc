#include "matrix.hpp"

#include <algorithm>
#include <sonde/kit/plan.hpp>

namespace sonde::kit {
#if defined(SONDE_VULKAN_MATRIX_KERNELS)
std::span<const EmbeddedFile> vulkan_matrix_kernels();
#else
static std::span<const EmbeddedFile> vulkan_matrix_kernels() { return {}; }
#endif
}  // namespace sonde::kit

namespace sonde::vulkan {
namespace {

// As in tile_product.comp.
constexpr std::uint64_t tile_rows = 2;
constexpr std::uint64_t tile_columns = 4;
constexpr std::uint64_t tile_steps = 16;
constexpr std::uint32_t groups_in_workgroup = 4;

struct MatrixKernel {
  std::string_view name;
  std::string_view implementation;
  DataType type;
  Component element, sum;
  VkBool32 enabled;
  MatrixShape shape{};
};

// For each type, the first kernel that was built and that the device can run, in its largest shape.
std::vector<MatrixKernel> usable_kernels(const Adapter& adapter) {
  const Features& features = adapter.features;
  if (!features.memory_model.vulkanMemoryModel || !features.subgroups.computeFullSubgroups)
    return {};
  using enum Component;
  constexpr std::string_view plain = "cooperative-matrix";
  std::vector<MatrixKernel> usable;
  for (MatrixKernel kernel : {
           MatrixKernel{"tile_product_f16", plain, DataType::f16, f16, f32,
                        features.narrow.shaderFloat16},
           {"tile_product_f16_narrow", "cooperative-matrix-f16-sums", DataType::f16, f16, f16,
            features.narrow.shaderFloat16},
           {"tile_product_bf16", plain, DataType::bf16, bf16, f32,
            features.bfloat16.shaderBFloat16CooperativeMatrix},
           {"tile_product_fp8", plain, DataType::fp8, e4m3, f32,
            features.float8.shaderFloat8CooperativeMatrix},
           {"tile_product_i8", plain, DataType::i8, i8, i32, features.narrow.shaderInt8},
       }) {
    const bool built =
        std::ranges::count(kit::vulkan_matrix_kernels(), kernel.name, &kit::EmbeddedFile::name) > 0;
    if (!kernel.enabled || !built) continue;
    if (std::ranges::count(usable, kernel.type, &MatrixKernel::type) > 0) continue;
    const auto volume = [](const MatrixShape& shape) { return shape.m * shape.n * shape.k; };
    for (const MatrixShape& shape : adapter.matrix_shapes) {
      const bool whole_words = shape.k % 4 == 0;
      if (shape.element == kernel.element && shape.sum == kernel.sum && whole_words &&
          volume(shape) > volume(kernel.shape)) {
        kernel.shape = shape;
      }
    }
    if (volume(kernel.shape) > 0) usable.push_back(kernel);
  }
  return usable;
}

class MatrixCases : public kit::OwnCases {
 public:
  MatrixCases(const Adapter& adapter, const kit::Traits& traits)
      : kernels_(usable_kernels(adapter)) {
    // A CPU takes long over one product. A GPU of unknown size gets enough for the largest.
    std::uint64_t threads = traits.resident_threads != 0 ? traits.resident_threads : 1 << 18;
    if (traits.runs_on_cpu) threads /= 8;
    const std::uint32_t width = std::max(adapter.subgroup.subgroupSize, 1U);
    workgroups_ = std::min<std::uint64_t>(kit::divide_up(threads, width * groups_in_workgroup),
                                          adapter.properties.limits.maxComputeWorkGroupCount[0]);
  }

  std::vector<plugin::Offer> offers() override {
    std::vector<plugin::Offer> all;
    all.reserve(kernels_.size());
    for (const MatrixKernel& kernel : kernels_)
      all.push_back({SONDE_CEILING_MATRIX + std::string(name_of(kernel.type)), case_of(kernel)});
    return all;
  }

  std::unique_ptr<plugin::Bench> open(kit::Workbench& workbench, const Case& wanted) override {
    const auto kernel = std::ranges::find(kernels_, wanted.type, &MatrixKernel::type);
    if (wanted.operation != "tile_product" || kernel == kernels_.end() ||
        wanted.implementation != kernel->implementation || wanted.shape != case_of(*kernel).shape) {
      throw PluginError(SONDE_UNSUPPORTED,
                        wanted.implementation + " does not run this case of " + wanted.operation);
    }
    return kit::open_planned(workbench, wanted, [&](kit::Plan& plan) {
      plan.repeat = kit::Repeat::in_kernel;
      plan.add(std::string(kernel->name), workgroups_,
               {plan.input(0), plan.input(1), plan.output()});
    });
  }

 private:
  Case case_of(const MatrixKernel& kernel) const {
    const MatrixShape& shape = kernel.shape;
    return {"tile_product",
            kernel.type,
            {workgroups_ * groups_in_workgroup, shape.m * shape.n, tile_rows * shape.m,
             tile_columns * shape.n, shape.k, tile_steps},
            std::string(kernel.implementation)};
  }

  std::vector<MatrixKernel> kernels_;
  std::uint64_t workgroups_ = 0;
};

}  // namespace

std::unique_ptr<kit::OwnCases> matrix_cases(const Adapter& adapter, const kit::Traits& traits) {
  return std::make_unique<MatrixCases>(adapter, traits);
}

Shader matrix_shader(const Adapter& adapter, const std::string& name) {
  for (const MatrixKernel& kernel : usable_kernels(adapter)) {
    if (kernel.name != name) continue;
    return {kit::find_embedded(kit::vulkan_matrix_kernels(), name),
            {adapter.subgroup.subgroupSize * groups_in_workgroup, kernel.shape.m, kernel.shape.n,
             kernel.shape.k},
            VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT};
  }
  throw PluginError(SONDE_UNSUPPORTED, "the device cannot run the kernel " + name);
}

}  // namespace sonde::vulkan

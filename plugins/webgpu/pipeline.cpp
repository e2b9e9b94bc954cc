#include "pipeline.hpp"

#include <map>
#include <set>

namespace sonde::kit {
std::span<const EmbeddedFile> webgpu_kernels();
}

namespace sonde::webgpu {
namespace {

struct Interface {
  std::map<std::uint32_t, bool> read_only;  // By binding.
  bool uses_i64 = false;
};

// wgpu wants a layout that matches the kernel exactly, and derives none with push constants.
Interface interface_of(std::span<const std::uint32_t> spirv) {
  enum : std::uint8_t { type_int = 21, type_pointer = 32, variable = 59, decorate = 71, member };
  enum : std::uint8_t { non_writable = 24, binding = 33 };
  constexpr std::size_t header_words = 5;
  Interface found;
  std::map<std::uint32_t, std::uint32_t> bindings;  // By variable.
  std::set<std::uint32_t> unwritten;                // Blocks, and pointers to them.
  for (std::size_t at = header_words; at < spirv.size(); at += spirv[at] >> 16) {
    const auto operand = spirv.subspan(at + 1);
    const std::uint32_t instruction = spirv[at] & 0xFFFF;
    if (instruction == decorate && operand[1] == binding) {
      bindings[operand[0]] = operand[2];
    } else if ((instruction == member && operand[2] == non_writable) ||
               (instruction == type_pointer && unwritten.contains(operand[2]))) {
      unwritten.insert(operand[0]);
    } else if (instruction == variable && bindings.contains(operand[1])) {
      found.read_only[bindings[operand[1]]] = unwritten.contains(operand[0]);
    } else if (instruction == type_int && operand[1] == 64) {
      found.uses_i64 = true;
    }
  }
  return found;
}

Owned<WGPUBindGroupLayout> make_bind_layout(Gpu& gpu, const std::string& doing,
                                            const Interface& interface) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  for (const auto& [binding, read_only] : interface.read_only) {
    WGPUBindGroupLayoutEntry& entry = entries.emplace_back();
    entry.binding = binding;
    entry.visibility = WGPUShaderStage_Compute;
    entry.buffer.type =
        read_only ? WGPUBufferBindingType_ReadOnlyStorage : WGPUBufferBindingType_Storage;
  }
  return gpu.create(doing, gpu.api.wgpuDeviceCreateBindGroupLayout,
                    gpu.api.wgpuBindGroupLayoutRelease,
                    WGPUBindGroupLayoutDescriptor{nullptr, {}, entries.size(), entries.data()});
}

Owned<WGPUPipelineLayout> make_layout(Gpu& gpu, const std::string& doing,
                                      WGPUBindGroupLayout bind_layout) {
  const WGPUPushConstantRange parameters{WGPUShaderStage_Compute, 0, sizeof(kit::Parameters)};
  const WGPUPipelineLayoutExtras extras{extension(WGPUSType_PipelineLayoutExtras), 1, &parameters};
  return gpu.create(doing, gpu.api.wgpuDeviceCreatePipelineLayout,
                    gpu.api.wgpuPipelineLayoutRelease,
                    WGPUPipelineLayoutDescriptor{&extras.chain, {}, 1, &bind_layout});
}

}  // namespace

std::unique_ptr<Pipeline> make_pipeline(Gpu& gpu, const std::string& kernel, bool has_i64) {
  const std::string_view bytes = kit::find_embedded(kit::webgpu_kernels(), kernel);
  const std::span spirv(reinterpret_cast<const std::uint32_t*>(bytes.data()), bytes.size() / 4);
  const Interface interface = interface_of(spirv);
  if (interface.uses_i64 && !has_i64)
    throw PluginError(SONDE_UNSUPPORTED, "the kernel " + kernel + " needs 64-bit integers");

  const std::string doing = "compiling " + kernel;
  const WGPUShaderSourceSPIRV source{{nullptr, WGPUSType_ShaderSourceSPIRV},
                                     static_cast<std::uint32_t>(spirv.size()),
                                     spirv.data()};
  const auto shader =
      gpu.create(doing, gpu.api.wgpuDeviceCreateShaderModule, gpu.api.wgpuShaderModuleRelease,
                 WGPUShaderModuleDescriptor{&source.chain, {}});

  auto pipeline = std::make_unique<Pipeline>();
  for (const auto& used : interface.read_only) pipeline->bindings.push_back(used.first);
  pipeline->bind_layout = make_bind_layout(gpu, doing, interface);
  const auto layout = make_layout(gpu, doing, pipeline->bind_layout.get());
  const WGPUProgrammableStageDescriptor stage{
      nullptr, shader.get(), {"main", WGPU_STRLEN}, 0, nullptr};
  pipeline->handle =
      gpu.create(doing, gpu.api.wgpuDeviceCreateComputePipeline, gpu.api.wgpuComputePipelineRelease,
                 WGPUComputePipelineDescriptor{nullptr, {}, layout.get(), stage});
  return pipeline;
}

}  // namespace sonde::webgpu

// Kernels as compute pipelines, and the descriptor sets that give them their buffers.
#pragma once

#include <sonde/kit/compute_device.hpp>
#include <span>

#include "queue.hpp"

namespace sonde::vulkan {

// The one layout of every kernel: storage buffers from binding 0, an image, and kit::Parameters.
class Bindings {
 public:
  explicit Bindings(const LogicalDevice& device);

  VkPipelineLayout layout() const { return layout_.get(); }
  // A set for each dispatch, good until the next call.
  std::vector<VkDescriptorSet> sets_for(std::span<const kit::Dispatch> dispatches);

 private:
  void make_room(std::uint32_t sets);
  VkDescriptorSet make_set(const std::vector<kit::Buffer*>& buffers);

  const LogicalDevice& device_;
  std::vector<VkDescriptorSetLayoutBinding> slots_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  std::optional<Owned<VkDescriptorPool>> pool_;
  std::uint32_t capacity_ = 0;
};

struct Shader {
  std::string_view spirv;
  std::vector<std::uint32_t> constants = {};  // Specialisation constants, from id 0.
  VkPipelineShaderStageCreateFlags flags = 0;
};

class Pipeline : public kit::Kernel {
 public:
  Pipeline(const LogicalDevice& device, VkPipelineLayout layout, const std::string& name,
           const Shader& shader);

  VkPipeline handle() const { return pipeline_->get(); }

 private:
  std::optional<Owned<VkPipeline>> pipeline_;
};

}  // namespace sonde::vulkan

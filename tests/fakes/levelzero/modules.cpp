// Modules and kernels. The fake reads enough SPIR-V to refuse what the device could not build.
#include <algorithm>
#include <cstring>
#include <sonde/kit/host.hpp>

#include "driver.hpp"

struct _ze_module_handle_t {
  ze_context_handle_t context = nullptr;
  const fake::Section* card = nullptr;
  std::string spirv;
  std::string entry;
  std::set<std::uint32_t> capabilities;
  std::uint32_t group_size = 0;
  std::uint32_t subgroup_size = 0;
  std::uint32_t parameters = 0;
  int kernels = 0;
};

struct _ze_module_build_log_handle_t {
  std::string text;
};

struct _ze_kernel_handle_t {
  ze_module_handle_t module;
  fake::Runner runner;
  std::uint32_t group_size = 1;
  std::map<std::uint32_t, std::string> arguments = {};
};

namespace {

constexpr std::string_view native_mark = "native";
enum Capability { opencl_kernel = 6, float16 = 9, float64 = 10, images = 13 };

void read_spirv(_ze_module_handle_t& module) {
  enum Opcode { entry_point = 15, mode = 16, capability = 17, function = 54, parameter = 55 };
  enum Mode { local_size = 17, subgroup_size = 35 };
  std::vector<std::uint32_t> words(module.spirv.size() / 4);
  std::memcpy(words.data(), module.spirv.data(), 4 * words.size());
  fake::require(words.size() > 5 && words[0] == 0x07230203 && words[1] <= 0x10200,
                "a module is SPIR-V 1.2 or earlier");
  std::uint32_t entry = 0;
  std::uint32_t inside = 0;
  for (std::size_t at = 5; at < words.size(); at += words[at] >> 16) {
    const std::uint32_t opcode = words[at] & 0xFFFF;
    const std::uint32_t* operands = &words[at] + 1;
    if (opcode == capability) module.capabilities.insert(operands[0]);
    if (opcode == entry_point) {
      entry = operands[1];
      module.entry = reinterpret_cast<const char*>(operands + 2);
    }
    if (opcode == mode && operands[1] == local_size) module.group_size = operands[2];
    if (opcode == mode && operands[1] == subgroup_size) module.subgroup_size = operands[2];
    if (opcode == function) inside = operands[1];
    if (opcode == parameter && inside == entry) ++module.parameters;
  }
}

void require_buildable(const _ze_module_handle_t& module) {
  const fake::Section& card = *module.card;
  const auto require = [&](bool holds, const char* rule) {
    fake::require(holds, module.entry + " " + rule);
  };
  require(module.capabilities.contains(opencl_kernel), "is an OpenCL kernel");
  require(!module.capabilities.contains(float64) || card.number("f64") != 0, "may not use f64");
  require(!module.capabilities.contains(float16) || card.number("f16", 1) != 0, "may not use f16");
  require(!module.capabilities.contains(images) || fake::image_side(card) != 0,
          "may not use images");
  if (module.spirv.find("matrix_mad") == std::string::npos) return;
  require(card.number("dpas") != 0, "may not use DPAS");
  require(module.subgroup_size == card.number("lanes"), "has the least sub-group size");
}

fake::Runner runner_for(const _ze_module_handle_t& module) {
  const std::string name = module.entry.substr(std::strlen("sonde_"));
  const sonde::kit::KernelInfo* portable = sonde::kit::find_kernel(name);
  if (portable == nullptr) return fake::model_of(name);
  if (fake::driver().text("run_on") == "pocl")
    return fake::build_on_pocl(module.spirv, module.entry);
  return [portable](const fake::Launch& launch) {
    sonde::kit::run_on_host(*portable, launch.buffers.data(), launch.parameters, 0, launch.groups);
  };
}

ze_result_t answer_bytes(const std::string& bytes, std::size_t* size, void* to) {
  if (to != nullptr) bytes.copy(static_cast<char*>(to), *size);
  *size = bytes.size();
  return ZE_RESULT_SUCCESS;
}

}  // namespace

std::function<void()> fake::capture_launch(ze_kernel_handle_t kernel,
                                           const ze_group_count_t& groups) {
  const _ze_module_handle_t& module = *kernel->module;
  require(kernel->group_size == module.group_size,
          "the group has the size that the kernel asks for");
  require(groups.groupCountX > 0 && groups.groupCountY * groups.groupCountZ == 1,
          "a grid is a line");
  require(kernel->arguments.size() == module.parameters, module.entry + " has all its arguments");
  Launch launch;
  launch.threads = kernel->group_size;
  launch.groups = groups.groupCountX;
  for (const auto& [index, bytes] : kernel->arguments) {
    if (index + 1 == module.parameters) {
      std::memcpy(&launch.parameters, bytes.data(), bytes.size());
      continue;
    }
    void*& address = launch.buffers.emplace_back();
    std::memcpy(static_cast<void*>(&address), bytes.data(), bytes.size());
    if (auto* image = static_cast<ze_image_handle_t>(address);
        module.context->images.contains(image)) {
      require(index == 0, "an image is the first argument");
      launch.first_is_image = true;
      address = image->texels.data();
      launch.sizes.push_back(image->texels.size());
      continue;
    }
    launch.sizes.push_back(room_at(module.context, address));
    require(launch.sizes.back() > 0, "a kernel's buffer is the context's");
  }
  require(launch.first_is_image == module.capabilities.contains(images),
          "an image is passed by its handle");
  if (misbehave("kernel", module.card)) return [] {};
  return [kernel, launch] { kernel->runner(launch); };
}

ze_result_t zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const ze_module_desc_t* description, ze_module_handle_t* module,
                           ze_module_build_log_handle_t* build_log) {
  fake::require(description->stype == ZE_STRUCTURE_TYPE_MODULE_DESC, "a module is described");
  if (build_log != nullptr)
    *build_log = new _ze_module_build_log_handle_t{"error: backend compiler failed"};
  FAKE_ENTER(device->card);
  _ze_module_handle_t made;
  made.context = context;
  made.card = device->card;
  made.spirv.assign(reinterpret_cast<const char*>(description->pInputModule),
                    description->inputSize);
  const bool is_native = description->format == ZE_MODULE_FORMAT_NATIVE;
  if (is_native) {
    if (const auto fault = fake::misbehave("native_module")) return *fault;
    fake::require(made.spirv.starts_with(native_mark) && made.spirv.ends_with(native_mark),
                  "a native binary is whole");
    made.spirv = made.spirv.substr(native_mark.size(), made.spirv.size() - 2 * native_mark.size());
  }
  read_spirv(made);
  require_buildable(made);
  fake::log((is_native ? "reuse " : "compile ") + made.entry);
  *module = new _ze_module_handle_t(made);
  ++context->live_handles;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDestroy(ze_module_handle_t module) {
  fake::require(module->kernels == 0, "a module outlives its kernels");
  --module->context->live_handles;
  delete module;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t module, std::size_t* size,
                                    std::uint8_t* binary) {
  return answer_bytes(std::string(native_mark).append(module->spirv).append(native_mark), size,
                      binary);
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t log, std::size_t* size,
                                      char* text) {
  return answer_bytes(log->text + '\0', size, text);
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t log) {
  delete log;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t* description,
                           ze_kernel_handle_t* kernel) {
  fake::require(description->stype == ZE_STRUCTURE_TYPE_KERNEL_DESC, "a kernel is described");
  if (module->entry != description->pKernelName) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  *kernel = new _ze_kernel_handle_t{module, runner_for(*module)};
  ++module->kernels;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t kernel) {
  --kernel->module->kernels;
  delete kernel;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t kernel, std::uint32_t x, std::uint32_t y,
                                 std::uint32_t z) {
  if (y * z != 1 || x != kernel->module->group_size)
    return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  kernel->group_size = x;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t kernel, std::uint32_t index,
                                     std::size_t size, const void* value) {
  const std::uint32_t count = kernel->module->parameters;
  if (index >= count) return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  if (size != (index + 1 == count ? sizeof(sonde::kit::Parameters) : sizeof(void*)))
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  kernel->arguments[index].assign(static_cast<const char*>(value), size);
  return ZE_RESULT_SUCCESS;
}

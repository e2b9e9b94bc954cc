// From source to a pipeline. The text is preprocessed and its kernel's declaration is read; what
// runs is the host build of the kernel with that name.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "objects.hpp"

namespace fake_metal {
namespace {

struct Options : State {
  NSUInteger language = 0;
  bool fast_math = true;
  bool fast_functions = true;
};

// A library, a function and a pipeline's descriptor each carry one kernel.
struct Code : State {
  Declaration kernel;
  Id device = nullptr;
  NSUInteger max_threads = 0;
};

constexpr NSUInteger language(NSUInteger major, NSUInteger minor) { return major << 16 | minor; }

NSUInteger newest_language() {
  const std::map<std::uint64_t, NSUInteger> by_macos{
      {11, language(2, 3)}, {12, language(2, 4)}, {13, language(3, 0)}, {14, language(3, 1)}};
  return by_macos.contains(macos_version()) ? by_macos.at(macos_version()) : language(3, 2);
}

std::string preprocessed(std::string source) {
  constexpr std::string_view include = "#include <metal_stdlib>";
  require(source.find(include) != std::string::npos, "a kernel without metal_stdlib");
  for (std::size_t at = 0; (at = source.find(include)) != std::string::npos;)
    source.erase(at, include.size());
  const std::string path = std::getenv("FAKE_METAL") + std::to_string(getpid());
  std::ofstream(path) << source;
  const std::string command =
      "'" FAKE_METAL_PREPROCESSOR "' -E -P -w -nostdinc -x c++ '" + path + "'";
  std::FILE* output = popen(command.c_str(), "r");
  require(output != nullptr, "the preprocessor did not start");
  std::string text;
  for (int letter = 0; (letter = std::fgetc(output)) != EOF;) text += static_cast<char>(letter);
  require(pclose(output) == 0, "a kernel does not preprocess");
  std::remove(path.c_str());
  return text;
}

Declaration declaration_in(const std::string& text) {
  constexpr std::string_view opening = "kernel void ";
  constexpr std::string_view binding = "[[buffer(";
  const std::size_t start = text.find(opening);
  require(start != std::string::npos && start == text.rfind(opening), "not exactly one kernel");
  const std::size_t name = start + opening.size();
  const std::string head = text.substr(name, text.find('{', name) - name);
  Declaration kernel;
  kernel.name = head.substr(0, head.find_first_of(" ("));
  for (std::size_t from = 0, at = 0; (at = head.find(binding, from)) != std::string::npos;
       from = at + 1) {
    const NSUInteger index = std::stoul(head.substr(at + binding.size()));
    require(index < 31 && !kernel.buffers.contains(index), "a buffer index that cannot be used");
    if (head.substr(from, at - from).find("constant ") != std::string::npos) {
      kernel.constants = index;
    } else {
      kernel.buffers.insert(index);
    }
  }
  kernel.has_texture = head.find("[[texture(0)]]") != std::string::npos;
  kernel.portable = sonde::kit::find_kernel(kernel.name.substr(kernel.name.find('_') + 1));
  // The sums are always float, so a later match names the factors.
  for (const std::string element : {"float", "half", "bfloat"}) {
    if (text.find("simdgroup_matrix<" + element) != std::string::npos)
      kernel.matrix_element = element;
  }
  return kernel;
}

Id refuse(Id* error, const std::string& reason) {
  constexpr NSInteger compile_failure = 3;
  if (error != nullptr) *error = error_from(compile_failure, reason);
  return nullptr;
}

Id new_library(Id self, Id source, Id given_options, Id* error) {
  const Device& device = as<Device>(self);
  const Options& options = as<Options>(given_options);
  require(!options.fast_math && !options.fast_functions, "fast math would change checked results");
  require(options.language >= language(2, 3) && options.language <= newest_language(),
          "a language version that this macOS lacks");
  if (device.has_fault("no_compiler"))
    return refuse(error, "Compiler encountered an internal error");
  if (device.has_fault("bad_source")) {
    std::string said;
    for (int i = 0; i < 50; ++i) said += "program_source:7:9: warning: unused variable 'width'\n";
    return refuse(error, said + "program_source:90:3: error: use of undeclared identifier");
  }
  const Declaration kernel = declaration_in(preprocessed(as<Text>(source).text));
  if (kernel.matrix_element == "bfloat" && options.language < language(3, 1))
    return refuse(error, "unknown type name 'bfloat'");
  if (kernel.portable != nullptr && (kernel.portable->needs & sonde::kit::needs_f64) != 0)
    return refuse(error, "'double' is not supported in Metal");
  log("compiled " + kernel.name);
  refuse(error, "Compilation succeeded with warnings");
  Id library = create<Code>("MTLLibrary");
  as<Code>(library).kernel = kernel;
  as<Code>(library).device = self;
  return library;
}

Id new_pipeline(Id self, const Code& descriptor, Id* error) {
  const Device& device = as<Device>(self);
  const Declaration& kernel = descriptor.kernel;
  require(descriptor.device == self, "a pipeline with no function of its device's");
  const NSUInteger most = device.said.number("maxThreadsPerThreadgroup");
  require(descriptor.max_threads <= most, "more threads than a threadgroup can have");
  if (device.has_fault("no_pipeline"))
    return refuse(error, "Compute function exceeds available stack");
  if (!kernel.matrix_element.empty() && !device.supports(1007))
    return refuse(error, "simdgroup_matrix is not supported on this GPU");
  if (kernel.portable != nullptr &&
      kernel.portable->shared_bytes > device.said.number("maxThreadgroupMemoryLength")) {
    return refuse(error, "Threadgroup memory size exceeds the maximum");
  }
  Id made = create<Pipeline>("MTLComputePipelineState", self);
  auto& pipeline = as<Pipeline>(made);
  pipeline.kernel = kernel;
  pipeline.simd_width = device.supports(1001) && !device.has_fault("wide_simd") ? 32 : 64;
  // Left to itself, a compiler may spend so many registers that few threads fit.
  const bool is_tight = descriptor.max_threads == 0 || device.has_fault("few_threads");
  pipeline.max_threads = is_tight ? 64 : descriptor.max_threads;
  return made;
}

[[maybe_unused]] const std::array compiler_classes{
    &class_for("MTLCompileOptions")
         .add("+alloc", [](Id) { return create<Options>("MTLCompileOptions"); })
         .add("setLanguageVersion:",
              [](Options& self, NSUInteger version) { self.language = version; })
         .add("setFastMathEnabled:",
              [](Options& self, Flag on) { self.fast_math = self.fast_functions = on != 0; })
         .add(
             "setMathMode:", [](Options& self, NSInteger mode) { self.fast_math = mode != 0; }, 15)
         .add(
             "setMathFloatingPointFunctions:",
             [](Options& self, NSInteger kind) { self.fast_functions = kind != 1; }, 15),
    &class_for("MTLLibrary")
         .add("newFunctionWithName:",
              [](Code& self, Id name) {
                return as<Text>(name).text == self.kernel.name ? create<Code>("MTLFunction", self)
                                                               : nullptr;
              }),
    &class_for("MTLComputePipelineDescriptor")
         .add("+alloc", [](Id) { return create<Code>("MTLComputePipelineDescriptor"); })
         .add("setComputeFunction:",
              [](Code& self, Id function) {
                require(function != nullptr && function->type->name == "MTLFunction",
                        "a compute function that is no function");
                self.kernel = as<Code>(function).kernel;
                self.device = as<Code>(function).device;
              })
         .add("setMaxTotalThreadsPerThreadgroup:",
              [](Code& self, NSUInteger threads) { self.max_threads = threads; }),
    &class_for("MTLComputePipelineState")
         .add("maxTotalThreadsPerThreadgroup", [](Pipeline& self) { return self.max_threads; })
         .add("threadExecutionWidth", [](Pipeline& self) { return self.simd_width; }),
    &class_for("MTLDevice")
         .add("newLibraryWithSource:options:error:",
              [](Id self, Id source, Id options, Id* error) {
                return new_library(self, source, options, error);
              })
         .add("newComputePipelineStateWithDescriptor:options:reflection:error:",
              [](Id self, Id descriptor, NSUInteger options, Id* reflection, Id* error) {
                require(options == 0 && reflection == nullptr, "reflection, which the fake lacks");
                return new_pipeline(self, as<Code>(descriptor), error);
              }),
};

}  // namespace
}  // namespace fake_metal

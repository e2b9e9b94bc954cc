// Runs SPIR-V through the OpenCL loader, in the fake's own memory. The few calls are declared here
// so that the fake builds without OpenCL's headers.
#include <dlfcn.h>

#include <array>
#include <type_traits>

#include "driver.hpp"

namespace fake {
namespace {

template <class Result = int, class... Arguments>
Result cl(const char* name, Arguments... arguments) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  require(loader != nullptr, "the OpenCL loader is installed");
  const Result result =
      reinterpret_cast<Result (*)(Arguments...)>(dlsym(loader, name))(arguments...);
  require(std::is_pointer_v<Result> == (result != Result{}), std::string(name) + " succeeds");
  return result;
}

struct Pocl {
  static constexpr std::uint64_t use_host_pointer = 8;

  Pocl() {
    constexpr std::uint64_t cpu = 2;
    void* platform = nullptr;
    cl("clGetPlatformIDs", 1, &platform, nullptr);
    cl("clGetDeviceIDs", platform, cpu, 1, &device, nullptr);
    context = cl<void*>("clCreateContext", nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = cl<void*>("clCreateCommandQueueWithProperties", context, device, nullptr, nullptr);
  }

  // cl_image_format and cl_image_desc: two dimensions of RGBA, each an unsigned 32-bit integer.
  void* image_over(void* texels, std::size_t bytes) const {
    constexpr std::size_t width = sonde::kit::image_width;
    const std::array<std::uint32_t, 2> format{0x10B5, 0x10DC};
    const std::array<std::size_t, 9> shape{0x10F1, width, bytes / 16 / width};
    return cl<void*>("clCreateImage", context, use_host_pointer, &format, &shape, texels, nullptr);
  }

  void run(void* kernel, const Launch& launch) const {
    std::vector<void*> buffers;
    for (unsigned i = 0; i < launch.buffers.size(); ++i) {
      buffers.push_back(i == 0 && launch.first_is_image
                            ? image_over(launch.buffers[i], launch.sizes[i])
                            : cl<void*>("clCreateBuffer", context, use_host_pointer,
                                        launch.sizes[i], launch.buffers[i], nullptr));
      cl("clSetKernelArg", kernel, i, sizeof(void*), &buffers.back());
    }
    cl("clSetKernelArg", kernel, static_cast<unsigned>(buffers.size()), sizeof launch.parameters,
       &launch.parameters);
    const std::size_t local = launch.threads;
    const std::size_t global = local * launch.groups;
    cl("clEnqueueNDRangeKernel", queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr);
    cl("clFinish", queue);
    for (void* buffer : buffers) cl("clReleaseMemObject", buffer);
  }

  void* device = nullptr;
  void* context = nullptr;
  void* queue = nullptr;
};

}  // namespace

Runner build_on_pocl(const std::string& spirv, const std::string& entry) {
  static const Pocl pocl;
  void* program =
      cl<void*>("clCreateProgramWithIL", pocl.context, spirv.data(), spirv.size(), nullptr);
  cl("clBuildProgram", program, 1, &pocl.device, "", nullptr, nullptr);
  void* kernel = cl<void*>("clCreateKernel", program, entry.c_str(), nullptr);
  log("pocl " + entry);
  return [kernel](const Launch& launch) { pocl.run(kernel, launch); };
}

}  // namespace fake

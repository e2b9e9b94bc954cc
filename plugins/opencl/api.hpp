// The OpenCL loader's functions, its errors and its handles.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include <memory>
#include <sonde/library.hpp>
#include <sonde/probing.hpp>
#include <string>
#include <string_view>

namespace sonde::opencl {

#ifdef __APPLE__
// The system's own OpenCL is loader and driver in one.
inline constexpr const char* loader_name = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
inline constexpr bool loader_has_drivers = false;
#else
inline constexpr const char* loader_name = "libOpenCL.so.1";
inline constexpr bool loader_has_drivers = true;
#endif

// OpenCL 1.2 calls only.
struct Api {
  plugin::Library library{{loader_name}};
  SONDE_REQUIRED(clGetPlatformIDs);
  SONDE_REQUIRED(clGetPlatformInfo);
  SONDE_REQUIRED(clGetDeviceIDs);
  SONDE_REQUIRED(clGetDeviceInfo);
  SONDE_REQUIRED(clCreateContext);
  SONDE_REQUIRED(clReleaseContext);
  SONDE_REQUIRED(clCreateCommandQueue);
  SONDE_REQUIRED(clReleaseCommandQueue);
  SONDE_REQUIRED(clCreateBuffer);
  SONDE_REQUIRED(clCreateImage);
  SONDE_REQUIRED(clReleaseMemObject);
  SONDE_REQUIRED(clCreateProgramWithSource);
  SONDE_REQUIRED(clCreateProgramWithBinary);
  SONDE_REQUIRED(clBuildProgram);
  SONDE_REQUIRED(clGetProgramInfo);
  SONDE_REQUIRED(clGetProgramBuildInfo);
  SONDE_REQUIRED(clReleaseProgram);
  SONDE_REQUIRED(clCreateKernel);
  SONDE_REQUIRED(clSetKernelArg);
  SONDE_REQUIRED(clReleaseKernel);
  SONDE_REQUIRED(clEnqueueNDRangeKernel);
  SONDE_REQUIRED(clEnqueueReadBuffer);
  SONDE_REQUIRED(clEnqueueWriteBuffer);
  SONDE_REQUIRED(clEnqueueCopyBufferToImage);
  SONDE_REQUIRED(clEnqueueMapBuffer);
  SONDE_REQUIRED(clEnqueueUnmapMemObject);
  SONDE_REQUIRED(clFinish);
  SONDE_REQUIRED(clGetEventProfilingInfo);
  SONDE_REQUIRED(clReleaseEvent);
};

// Throws, with the error's name and the status that fits it.
void check(cl_int result, std::string_view doing);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Makes one of the calls that return a handle and end with a pointer to their error code.
template <class Handle, class Create, class... Arguments>
Owned<Handle> create(std::string_view doing, cl_int (*release)(Handle), Create call,
                     Arguments... arguments) {
  cl_int result = CL_SUCCESS;
  Owned<Handle> made(call(arguments..., &result), release);
  check(result, doing);
  return made;
}

// The answer of one of the clGet*Info calls, which is empty if the driver has none.
template <class Query, class... Arguments>
std::string query_bytes(Query query, Arguments... arguments) {
  constexpr std::size_t most = 16 << 20;
  std::size_t size = 0;
  if (query(arguments..., 0, nullptr, &size) != CL_SUCCESS || size > most) return {};
  std::string bytes(size, '\0');
  if (query(arguments..., size, bytes.data(), nullptr) != CL_SUCCESS) return {};
  return bytes;
}

// Without the spaces that some drivers pad it with.
template <class Query, class... Arguments>
std::string query_text(Query query, Arguments... arguments) {
  std::string text = plugin::bounded_text(query_bytes(query, arguments...));
  text.erase(text.find_last_not_of(" \n") + 1);
  return text.erase(0, text.find_first_not_of(" \n"));
}

}  // namespace sonde::opencl

// wgpu-native's functions and handles.
#pragma once

#include <wgpu.h>

#include <memory>
#include <sonde/library.hpp>
#include <string>
#include <vector>

namespace sonde::webgpu {

inline constexpr const char* library_variable = "SONDE_WGPU_LIBRARY";

// Where wgpu-native is looked for, in order.
std::vector<std::string> library_candidates();
// The first candidate of the release whose header this was built with.
plugin::Library open_library();
// As 27.0.4.0.
std::string format_version(std::uint32_t version);

struct Api {
  plugin::Library library = open_library();
  SONDE_REQUIRED(wgpuGetVersion);
  SONDE_REQUIRED(wgpuCreateInstance);
  SONDE_REQUIRED(wgpuInstanceEnumerateAdapters);
  SONDE_REQUIRED(wgpuInstanceRelease);
  SONDE_REQUIRED(wgpuAdapterGetInfo);
  SONDE_REQUIRED(wgpuAdapterInfoFreeMembers);
  SONDE_REQUIRED(wgpuAdapterGetLimits);
  SONDE_REQUIRED(wgpuAdapterHasFeature);
  SONDE_REQUIRED(wgpuAdapterRequestDevice);
  SONDE_REQUIRED(wgpuAdapterRelease);
  SONDE_REQUIRED(wgpuDeviceGetQueue);
  SONDE_REQUIRED(wgpuDevicePoll);
  SONDE_REQUIRED(wgpuDeviceRelease);
  SONDE_REQUIRED(wgpuQueueSubmit);
  SONDE_REQUIRED(wgpuQueueWriteBuffer);
  SONDE_REQUIRED(wgpuQueueGetTimestampPeriod);
  SONDE_REQUIRED(wgpuQueueRelease);
  SONDE_REQUIRED(wgpuDeviceCreateBuffer);
  SONDE_REQUIRED(wgpuBufferMapAsync);
  SONDE_REQUIRED(wgpuBufferGetMappedRange);
  SONDE_REQUIRED(wgpuBufferUnmap);
  SONDE_REQUIRED(wgpuBufferRelease);
  SONDE_REQUIRED(wgpuDeviceCreateQuerySet);
  SONDE_REQUIRED(wgpuQuerySetRelease);
  SONDE_REQUIRED(wgpuDeviceCreateShaderModule);
  SONDE_REQUIRED(wgpuShaderModuleRelease);
  SONDE_REQUIRED(wgpuDeviceCreateBindGroupLayout);
  SONDE_REQUIRED(wgpuBindGroupLayoutRelease);
  SONDE_REQUIRED(wgpuDeviceCreatePipelineLayout);
  SONDE_REQUIRED(wgpuPipelineLayoutRelease);
  SONDE_REQUIRED(wgpuDeviceCreateComputePipeline);
  SONDE_REQUIRED(wgpuComputePipelineRelease);
  SONDE_REQUIRED(wgpuDeviceCreateBindGroup);
  SONDE_REQUIRED(wgpuBindGroupRelease);
  SONDE_REQUIRED(wgpuDeviceCreateCommandEncoder);
  SONDE_REQUIRED(wgpuCommandEncoderBeginComputePass);
  SONDE_REQUIRED(wgpuCommandEncoderCopyBufferToBuffer);
  SONDE_REQUIRED(wgpuCommandEncoderResolveQuerySet);
  SONDE_REQUIRED(wgpuCommandEncoderFinish);
  SONDE_REQUIRED(wgpuCommandEncoderRelease);
  SONDE_REQUIRED(wgpuCommandBufferRelease);
  SONDE_REQUIRED(wgpuComputePassEncoderSetPipeline);
  SONDE_REQUIRED(wgpuComputePassEncoderSetBindGroup);
  SONDE_REQUIRED(wgpuComputePassEncoderSetPushConstants);
  SONDE_REQUIRED(wgpuComputePassEncoderDispatchWorkgroups);
  SONDE_REQUIRED(wgpuComputePassEncoderEnd);
  SONDE_REQUIRED(wgpuComputePassEncoderRelease);
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

// Heads one of wgpu.h's structs, to extend one of webgpu.h's.
inline WGPUChainedStruct extension(WGPUNativeSType type) {
  return {nullptr, static_cast<WGPUSType>(type)};
}

inline std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) return {};
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

}  // namespace sonde::webgpu

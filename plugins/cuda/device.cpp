#include "device.hpp"

#include <algorithm>
#include <sonde/units.hpp>

#include "kernels/tiles.hpp"

namespace sonde::cuda {
namespace {

struct DeviceBuffer : kit::Buffer {
  explicit DeviceBuffer(const Context& context) : address(context, context.cuda.cuMemFree_v2) {}
  Owned<CUdeviceptr> address;
};

struct PinnedBuffer : kit::Buffer {
  explicit PinnedBuffer(const Context& context) : address(context, context.cuda.cuMemFreeHost) {}
  std::byte* data() const { return static_cast<std::byte*>(address.get()); }
  Owned<void*> address;
};

struct LoadedKernel : kit::Kernel {
  LoadedKernel(CUfunction loaded, std::uint32_t block) : function(loaded), threads(block) {}
  CUfunction function;
  std::uint32_t threads;
};

}  // namespace

CUdeviceptr address_of(kit::Buffer& buffer) {
  return static_cast<DeviceBuffer&>(buffer).address.get();
}

CudaDevice::CudaDevice(const std::string& key)
    : visible_(start_and_list_cards(cuda_)),
      card_(visible_.at(key)),
      context_(cuda_, card_.handle),
      stream_(context_),
      modules_(context_, card_.capability),
      timer_(stream_, [this](const Launch& launch) { enqueue(launch); }) {}

kit::Traits CudaDevice::traits() const {
  const auto figure = [&](CUdevice_attribute which) {
    return static_cast<std::uint32_t>(card_.attribute(which).value_or(0));
  };
  // Older cards get the code for sm_50, which has neither instruction.
  const std::uint32_t narrow = card_.capability >= 61 ? kit::needs_f16 | kit::needs_dot : 0;
  return {.features = kit::needs_f64 | kit::needs_i64 | narrow,
          .resident_threads = card_.units * card_.threads_per_unit,
          .max_workgroup = figure(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .shared_bytes = figure(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
          .l1_bytes = 24 << 10,  // The least of any card since Maxwell. The driver does not say.
          .l2_bytes = figure(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          .last_cache_bytes = figure(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          .has_own_memory = !card_.has(CU_DEVICE_ATTRIBUTE_INTEGRATED)};
}

std::unique_ptr<kit::Buffer> CudaDevice::allocate(std::uint64_t bytes) {
  const std::string doing = "allocating " + format_bytes(bytes);
  auto buffer = std::make_unique<DeviceBuffer>(context_);
  context_.call(doing, cuda_.cuMemAlloc_v2, buffer->address.out(), bytes);
  // The driver hands back what the last case freed, and that case's output may be the right one.
  stream_.finish([&] {
    cuda_.check(cuda_.cuMemsetD8Async(buffer->address.get(), 0xFF, bytes, stream_.handle()), doing);
  });
  return buffer;
}

std::unique_ptr<kit::Buffer> CudaDevice::allocate_pinned(std::uint64_t bytes, kit::Direction) {
  auto buffer = std::make_unique<PinnedBuffer>(context_);
  context_.call("pinning " + format_bytes(bytes), cuda_.cuMemHostAlloc, buffer->address.out(),
                bytes, 0U);
  return buffer;
}

void CudaDevice::enqueue_upload(kit::Buffer& to, std::uint64_t offset,
                                std::span<const std::byte> data) {
  cuda_.check(cuda_.cuMemcpyHtoDAsync_v2(address_of(to) + offset, data.data(), data.size(),
                                         stream_.handle()),
              "copying to the device");
}

void CudaDevice::enqueue_download(kit::Buffer& from, std::uint64_t offset,
                                  std::span<std::byte> data) {
  cuda_.check(cuda_.cuMemcpyDtoHAsync_v2(data.data(), address_of(from) + offset, data.size(),
                                         stream_.handle()),
              "copying from the device");
}

void CudaDevice::write(kit::Buffer& to, std::uint64_t offset, std::span<const std::byte> data) {
  if (const auto* pinned = dynamic_cast<PinnedBuffer*>(&to)) {
    std::ranges::copy(data, pinned->data() + offset);
  } else {
    stream_.finish([&] { enqueue_upload(to, offset, data); });
  }
}

void CudaDevice::read(kit::Buffer& from, std::uint64_t offset, std::span<std::byte> data) {
  if (const auto* pinned = dynamic_cast<PinnedBuffer*>(&from)) {
    std::copy_n(pinned->data() + offset, data.size(), data.begin());
  } else {
    stream_.finish([&] { enqueue_download(from, offset, data); });
  }
}

double CudaDevice::copy(kit::Buffer& from, kit::Buffer& to, std::uint64_t bytes,
                        std::uint32_t repeats) {
  const auto* pinned_source = dynamic_cast<PinnedBuffer*>(&from);
  return stream_.time([&] {
    for (std::uint32_t i = 0; i < repeats; ++i) {
      if (pinned_source != nullptr) {
        enqueue_upload(to, 0, {pinned_source->data(), bytes});
      } else {
        enqueue_download(from, 0, {static_cast<PinnedBuffer&>(to).data(), bytes});
      }
    }
  });
}

std::unique_ptr<kit::Kernel> CudaDevice::load(const std::string& name) {
  if (const kit::KernelInfo* portable = kit::find_kernel(name)) {
    return std::make_unique<LoadedKernel>(modules_.function(portable->file, name),
                                          portable->workgroup);
  }
  return std::make_unique<LoadedKernel>(modules_.function("matrix.cu", name), tiles::block_threads);
}

CudaDevice::Launch::Launch(const kit::Dispatch& dispatch)
    : function(static_cast<const LoadedKernel*>(dispatch.kernel)->function),
      threads(static_cast<const LoadedKernel*>(dispatch.kernel)->threads),
      parameters(dispatch.parameters) {
  for (std::size_t i = 0; i < dispatch.buffers.size(); ++i) {
    buffers.at(i) = address_of(*dispatch.buffers[i]);
  }
}

void CudaDevice::enqueue(Launch launch) {
  std::array<void*, 9> arguments{launch.parameters.data()};
  for (std::size_t i = 0; i < launch.buffers.size(); ++i) arguments[i + 1] = &launch.buffers[i];
  cuda_.check(cuda_.cuLaunchKernel(launch.function, launch.parameters.back(), 1, 1, launch.threads,
                                   1, 1, 0, stream_.handle(), arguments.data(), nullptr),
              "launching a kernel");
}

double CudaDevice::run(std::span<const kit::Dispatch> dispatches) {
  return timer_.time(std::vector<Launch>(dispatches.begin(), dispatches.end()));
}

void CudaDevice::run_untimed(std::span<const kit::Dispatch> dispatches) {
  stream_.finish([&] {
    for (const kit::Dispatch& dispatch : dispatches) enqueue(Launch(dispatch));
  });
}

}  // namespace sonde::cuda

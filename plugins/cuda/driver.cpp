#include "driver.hpp"

#include <algorithm>
#include <array>

namespace sonde::cuda {
namespace {

struct KnownError {
  CUresult result;
  sonde_status status;
  const char* meaning;
};

constexpr auto known_errors = std::to_array<KnownError>({
    {CUDA_ERROR_OUT_OF_MEMORY, SONDE_NO_MEMORY, "out of memory"},
    {CUDA_ERROR_DEVICE_UNAVAILABLE, SONDE_BUSY,
     "the device is busy: its compute mode gives it to another process, or to none"},
    {CUDA_ERROR_NO_DEVICE, SONDE_FAILED, "the driver shows no device"},
    {CUDA_ERROR_INVALID_DEVICE, SONDE_FAILED,
     "there is no such device, or CUDA_VISIBLE_DEVICES names one twice"},
    {CUDA_ERROR_JIT_COMPILER_NOT_FOUND, SONDE_UNSUPPORTED,
     "the driver's PTX compiler is missing: install libnvidia-ptxjitcompiler"},
    {CUDA_ERROR_LAUNCH_TIMEOUT, SONDE_FAILED, "the device was lost: its watchdog ended a kernel"},
    {CUDA_ERROR_NOT_SUPPORTED, SONDE_UNSUPPORTED, "the driver does not support it"},
    {CUDA_ERROR_SYSTEM_NOT_READY, SONDE_FAILED,
     "the system is not ready: see that nvidia-fabricmanager is running"},
    {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, SONDE_FAILED,
     "version mismatch between the driver's library and its kernel module: reboot, or reload the "
     "nvidia module"},
    {CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, SONDE_FAILED,
     "this card cannot use the cuda-compat package: take it off the library path"},
});

const KnownError* find_error(CUresult result) {
  const auto* found = std::ranges::find(known_errors, result, &KnownError::result);
  return found == known_errors.end() ? nullptr : found;
}

}  // namespace

int Driver::version() const {
  int number = 0;
  check(cuDriverGetVersion(&number), "reading the CUDA version");
  return number;
}

std::string Driver::explain(CUresult result) const {
  const std::string code = "CUDA error " + std::to_string(result);
  if (result == CUDA_ERROR_STUB_LIBRARY) {
    return library.path() + " is the toolkit's link-time stub, not the driver: take its folder " +
           "off the library path (" + code + ")";
  }
  const char* meaning = nullptr;
  if (const KnownError* known = find_error(result)) {
    meaning = known->meaning;
  } else if (cuGetErrorString != nullptr) {
    cuGetErrorString(result, &meaning);
  }
  return meaning != nullptr ? meaning + (" (" + code + ")") : code;
}

PluginError Driver::error(CUresult result, std::string_view doing) const {
  const KnownError* known = find_error(result);
  return {known != nullptr ? known->status : SONDE_FAILED,
          std::string(doing) + ": " + explain(result)};
}

}  // namespace sonde::cuda

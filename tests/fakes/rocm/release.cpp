// What differs between the releases of the fake HIP runtime.
#include <cstring>

#include "machine.hpp"

namespace {

// The sizes and offsets are those of AMD's headers. What the plugin must not read is rubbish.
hipError_t fill(void* properties, int device, std::size_t size, std::size_t target_offset) {
  FAKE_TRY(sonde::fake::enter(device));
  const std::string target = sonde::fake::gpus()[device].target();
  std::memset(properties, '?', size);
  std::memcpy(static_cast<char*>(properties) + target_offset, target.c_str(), target.size() + 1);
  return hipSuccess;
}

}  // namespace

int sonde::fake::release() {
  return FAKE_HIP_MAJOR == 5 ? 50221153 : FAKE_HIP_MAJOR == 6 ? 60342134 : 70051831;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_tR0000* properties, int device) {
  return fill(properties, device, 792, 396);
}

#if FAKE_HIP_MAJOR >= 6
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int device) {
  return fill(properties, device, 1472, 1160);
}
#endif

// What the API and Intel's driver have gained since the headers of Debian 12. The names are
// our own, so that they do not clash with newer headers.
#pragma once

#include <level_zero/zes_api.h>

#include <cstdint>

namespace sonde::levelzero {

// ze_init_driver_type_desc_t
struct DriverTypes {
  std::uint32_t stype = 0x20021;
  const void* next = nullptr;
  std::uint32_t flags = 3;  // GPUs and NPUs.
};

// ze_device_ip_version_ext_t
struct IpVersion {
  std::uint32_t stype = 0x1000F;
  void* next = nullptr;
  std::uint32_t packed = 0;

  std::uint32_t architecture() const { return packed >> 22; }
  std::uint32_t release() const { return packed >> 14 & 0xFF; }
  std::uint32_t revision() const { return packed & 0x3F; }
};

// ze_intel_device_module_dp_exp_properties_t
struct DotProducts {
  static constexpr const char* extension = "ZE_intel_experimental_device_module_dp_properties";
  static constexpr std::uint32_t dpas = 2;
  std::uint32_t stype = 0x30013;
  void* next = nullptr;
  std::uint32_t flags = 0;
};

using InitDrivers = ze_result_t(std::uint32_t*, ze_driver_handle_t*, DriverTypes*);
using SysmanInit = ze_result_t(std::uint32_t);
using SysmanDriverGet = ze_result_t(std::uint32_t*, zes_driver_handle_t*);
using SysmanDeviceGet = ze_result_t(zes_driver_handle_t, std::uint32_t*, zes_device_handle_t*);

}  // namespace sonde::levelzero

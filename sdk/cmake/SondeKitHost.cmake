# Sonde::kit_host, the portable kernels as C++. It is installed as source: few plugins need it.
include_guard(GLOBAL)

sonde_join_kernels(host_kernels.inc prelude/host.h ${SONDE_KERNELS})
list(JOIN SONDE_KERNELS "::sk_entry, sk_" host_entries)
file(CONFIGURE OUTPUT host_kernels.cpp CONTENT [[
#include <sonde/kit/host.hpp>
#include "host_kernels.inc"
namespace sonde::kit {
void (*host_entry(std::size_t kernel))(const HostThread&) {
  static constexpr void (*entries[])(const HostThread&) = {sk_@host_entries@::sk_entry};
  return entries[kernel];
}
}
]] @ONLY)
set(host_kernels ${CMAKE_CURRENT_BINARY_DIR}/host_kernels.cpp)
set_source_files_properties(${host_kernels} PROPERTIES
  COMPILE_OPTIONS "-fno-strict-aliasing;-Wno-pedantic;-Wno-maybe-uninitialized;-Wno-shadow")
add_library(sonde_kit_host STATIC EXCLUDE_FROM_ALL ${host_kernels}
  ${SONDE_KERNEL_DIR}/../host/device.cpp ${SONDE_KERNEL_DIR}/../host/workgroup.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
    AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_definitions(sonde_kit_host PRIVATE _Float16=__fp16) # Its only name for the type.
endif()
target_include_directories(sonde_kit_host PRIVATE ${SONDE_KERNEL_DIR})
target_link_libraries(sonde_kit_host PUBLIC Sonde::kit)
set_target_properties(sonde_kit_host PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(Sonde::kit_host ALIAS sonde_kit_host)

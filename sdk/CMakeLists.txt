include(cmake/SondePlugin.cmake)
include(cmake/SondeKernels.cmake)

# The catalogue, which the core shares with plugins.
file(GLOB catalogue_sources CONFIGURE_DEPENDS src/catalogue/*.cpp)
add_library(sonde_catalogue STATIC ${catalogue_sources} src/data_type.cpp src/inputs.cpp src/units.cpp)
target_include_directories(sonde_catalogue PUBLIC include)
target_compile_features(sonde_catalogue PUBLIC cxx_std_20)
set_source_files_properties(src/inputs.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_library(sonde_sdk STATIC src/library.cpp src/plugin.cpp src/probing.cpp src/vulkan_manifests.cpp)
target_link_libraries(sonde_sdk PUBLIC sonde_catalogue ${CMAKE_DL_LIBS})
add_library(Sonde::sdk ALIAS sonde_sdk)

get_property(kernel_table GLOBAL PROPERTY SONDE_KERNEL_TABLE)
file(CONFIGURE OUTPUT kernel_table.inc CONTENT "${kernel_table}")
file(GLOB_RECURSE kit_sources CONFIGURE_DEPENDS kit/src/*.cpp)
add_library(sonde_kit STATIC ${kit_sources})
target_include_directories(sonde_kit PUBLIC kit/include PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sonde_kit PUBLIC sonde_sdk)
add_library(Sonde::kit ALIAS sonde_kit)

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
add_library(sonde_kit_host STATIC EXCLUDE_FROM_ALL kit/host/device.cpp kit/host/workgroup.cpp ${host_kernels})
target_include_directories(sonde_kit_host PRIVATE ${SONDE_KERNEL_DIR})
target_link_libraries(sonde_kit_host PUBLIC sonde_kit)
add_library(Sonde::kit_host ALIAS sonde_kit_host)

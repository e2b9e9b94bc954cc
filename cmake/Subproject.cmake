# For add_subdirectory and FetchContent. What is set here ends with Sonde's own folder.

# project() gives its version to a parent that has none.
if(parent_version STREQUAL "")
  foreach(part IN ITEMS "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

set(CMAKE_UNITY_BUILD ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
# Unoptimised kernels would measure the compiler, not the device.
add_compile_options($<$<NOT:$<CONFIG:Release,RelWithDebInfo>>:-O2>)

cmake_minimum_required(VERSION 3.25)
project(Sonde VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Finds out what each compute device can really do, and which should run a job")

option(SONDE_BUILD_TESTS "Build the tests and benchmarks" OFF)
set(SONDE_PLUGINS cpu cuda vulkan opencl webgpu CACHE STRING "The plugins to build")
set(SONDE_EXTRAS "$ENV{SONDE_EXTRAS}" CACHE PATH "Where scripts/run keeps packages from conda-forge")

include(cmake/Settings.cmake)

add_subdirectory(sdk)
add_subdirectory(core)
add_subdirectory(plugins)
include(cmake/Install.cmake)

if(SONDE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

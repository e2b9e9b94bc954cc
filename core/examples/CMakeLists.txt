# Example hosts. On their own, they build against an installed Sonde.
cmake_minimum_required(VERSION 3.25)
project(SondeExamples LANGUAGES C CXX)
if(NOT TARGET Sonde::sonde)
  find_package(Sonde REQUIRED)
endif()

add_executable(select_in_c select.c)
target_link_libraries(select_in_c PRIVATE Sonde::sonde)

find_package(Vulkan QUIET)
if(Vulkan_FOUND)
  add_executable(open_vulkan open_vulkan.cpp)
  target_link_libraries(open_vulkan PRIVATE Sonde::sonde Vulkan::Vulkan)
endif()

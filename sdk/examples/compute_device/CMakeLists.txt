cmake_minimum_required(VERSION 3.25)
project(compute_device LANGUAGES CXX)

if(NOT TARGET Sonde::sdk)
  find_package(Sonde REQUIRED COMPONENTS sdk kit_host)
endif()
sonde_add_plugin(emulator plugin.cpp)
target_link_libraries(sonde_emulator PRIVATE Sonde::kit Sonde::kit_host)

cmake_minimum_required(VERSION 3.25)
project(@NAME@_plugin LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Sonde REQUIRED COMPONENTS sdk)
sonde_add_plugin(@NAME@ plugin.cpp)

cmake_minimum_required(VERSION 3.25)
project(own_benchmark LANGUAGES CXX)

if(NOT TARGET Sonde::sdk)
  find_package(Sonde REQUIRED COMPONENTS sdk)
endif()
sonde_add_plugin(sorter plugin.cpp)

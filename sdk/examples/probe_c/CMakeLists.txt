cmake_minimum_required(VERSION 3.25)
project(probe_c LANGUAGES C)

if(NOT TARGET Sonde::sdk)
  find_package(Sonde REQUIRED COMPONENTS sdk)
endif()
sonde_add_plugin(meminfo probe.c)

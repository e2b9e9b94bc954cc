cmake_minimum_required(VERSION 3.25)
project(Host LANGUAGES CXX)

find_package(Sonde REQUIRED COMPONENTS core)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE Sonde::sonde)

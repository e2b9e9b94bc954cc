# libMetal.so stands for Metal, Foundation, IOKit and the Objective-C runtime. Tests link
# sonde_fake_metal and include fakes/metal/fake.hpp.
add_library(fake_metal SHARED commands.cpp compiler.cpp devices.cpp foundation.cpp machine.cpp
  runtime.cpp tiles.cpp)
set_target_properties(fake_metal PROPERTIES OUTPUT_NAME Metal CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
target_compile_options(fake_metal PRIVATE -O0)
target_compile_definitions(fake_metal PRIVATE FAKE_METAL_PREPROCESSOR="${CMAKE_CXX_COMPILER}")
target_link_libraries(fake_metal PRIVATE Sonde::kit_host)
set_source_files_properties(tiles.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/model;${PROJECT_SOURCE_DIR}/plugins/metal"
  COMPILE_OPTIONS "-O2;-Wno-attributes;-Wno-unknown-pragmas;-Wno-pedantic")

add_library(sonde_fake_metal INTERFACE)
target_compile_definitions(sonde_fake_metal INTERFACE
  SONDE_FAKE_METAL_DIR="${CMAKE_CURRENT_BINARY_DIR}/lib")
add_dependencies(sonde_fake_metal fake_metal sonde_metal)

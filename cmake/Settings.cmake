# How everything in this project is compiled, and where it lands.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC bug 105329: it fires on "literal" + std::string.
endif()

if(APPLE)
  set(SONDE_SYSTEM macos)
  set(SONDE_DROP_UNUSED LINKER:-dead_strip)
  set(SONDE_OWN_FOLDER @loader_path)
  list(REMOVE_ITEM SONDE_PLUGINS cuda rocm levelzero) # Their drivers are not made for macOS.
else()
  set(SONDE_SYSTEM linux)
  set(SONDE_DROP_UNUSED LINKER:--gc-sections)
  set(SONDE_OWN_FOLDER $ORIGIN)
endif()

# The build tree has the installed layout, so that the core finds its worker and plugins one way.
set(SONDE_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/sonde)
set(SONDE_PLUGIN_DIR ${SONDE_PRIVATE_DIR}/plugins)

find_package(Threads REQUIRED)

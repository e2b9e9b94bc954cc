# Lays out the Python package around a build that exists, so that the core is not compiled again.
cmake_minimum_required(VERSION 3.25)
project(SondePythonTests LANGUAGES CXX)
set(SONDE_BUILD "" CACHE PATH "A folder in which Sonde has been built")
cmake_path(SET source NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

add_library(Sonde::sonde SHARED IMPORTED)
set_target_properties(Sonde::sonde PROPERTIES
  IMPORTED_LOCATION ${SONDE_BUILD}/lib/libsonde.so IMPORTED_SONAME libsonde.so.0
  INTERFACE_INCLUDE_DIRECTORIES "${source}/core/include;${source}/sdk/include"
  INTERFACE_COMPILE_FEATURES cxx_std_20)

set(SONDE_OWN_FOLDER $ORIGIN) # The top project sets it for a wheel.
set(package ${PROJECT_BINARY_DIR}/package/sonde)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${package})
add_subdirectory(${source}/core/python module)

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS ${source}/core/python/sonde/*.*)
foreach(file IN LISTS files ITEMS ${SONDE_BUILD}/bin ${SONDE_BUILD}/lib)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

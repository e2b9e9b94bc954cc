# A driver for the real loader. Tests link sonde_fake_levelzero and include
# fakes/levelzero/fake.hpp.
set(CMAKE_CXX_VISIBILITY_PRESET default)
add_library(fake_levelzero_driver MODULE commands.cpp description.cpp devices.cpp matrix_model.cpp
  modules.cpp pocl.cpp sysman.cpp tables.cpp)
target_include_directories(fake_levelzero_driver PRIVATE ${PROJECT_SOURCE_DIR}/plugins/levelzero)
target_include_directories(fake_levelzero_driver SYSTEM PRIVATE ${SONDE_LEVELZERO_HEADERS})
target_compile_options(fake_levelzero_driver PRIVATE -O0)
set_source_files_properties(matrix_model.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-O1;-fno-strict-aliasing;-Wno-psabi;-Wno-attributes;-Wno-unknown-pragmas")
target_link_libraries(fake_levelzero_driver PRIVATE Sonde::kit_host ${CMAKE_DL_LIBS})
# Its functions have the loader's names, and its tables must hold its own.
target_link_options(fake_levelzero_driver PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)

add_library(sonde_fake_levelzero INTERFACE)
target_compile_definitions(sonde_fake_levelzero INTERFACE
  SONDE_FAKE_LEVELZERO="$<TARGET_FILE:fake_levelzero_driver>")
add_dependencies(sonde_fake_levelzero fake_levelzero_driver sonde_levelzero)

# frozen/ has the header of ABI 1.0, and is never edited. tests/conformance loads these plugins.
set(headers ${PROJECT_SOURCE_DIR}/sdk/include)

find_program(SONDE_GCC gcc REQUIRED)
find_program(SONDE_CLANG NAMES clang-19 clang REQUIRED)
foreach(compiler IN ITEMS GCC CLANG)
  foreach(standard IN ITEMS c99 c++11)
    string(REGEX REPLACE "[0-9]+" "" language ${standard})
    add_test(NAME abi.HasItsLayoutIn.${standard}.${compiler}
      COMMAND ${SONDE_${compiler}} -x ${language} -std=${standard} -fsyntax-only -pedantic-errors
        -Wall -Wextra -Wconversion -Werror -I${headers} ${CMAKE_CURRENT_SOURCE_DIR}/layout.c)
  endforeach()
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers}/sonde/plugin.h)
file(READ ${headers}/sonde/plugin.h later)
string(REGEX REPLACE "\n(} sonde_[a-z_]+;)" "\n  uint64_t later;\n\\1" later "${later}")
string(REGEX REPLACE "(define SONDE_ABI_MINOR) [0-9]+" "\\1 99" later "${later}")
file(GENERATE OUTPUT later/sonde/plugin.h CONTENT "${later}")

foreach(folder IN ITEMS ${CMAKE_CURRENT_SOURCE_DIR}/frozen ${CMAKE_CURRENT_BINARY_DIR}/later)
  cmake_path(GET folder FILENAME version)
  add_library(abi_${version} MODULE versioned.c)
  target_include_directories(abi_${version} PRIVATE ${folder})
  set_target_properties(abi_${version} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${version})
endforeach()

find_package(GTest REQUIRED)
include(GoogleTest)

add_library(sonde_test_support STATIC support/sandbox.cpp)
target_compile_options(sonde_test_support PRIVATE -O0)
target_include_directories(sonde_test_support PUBLIC .)
target_link_libraries(sonde_test_support PUBLIC sonde_json GTest::gmock GTest::gtest)
target_compile_definitions(sonde_test_support PRIVATE SONDE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  SONDE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SONDE_EXTRAS_DIR="${SONDE_EXTRAS}")

# sonde_add_test(NAME SOURCE... [LINK library...] [NEEDS target...]) builds NAME_test.
function(sonde_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;NEEDS")
  add_executable(${name}_test ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}_test PRIVATE sonde_test_support GTest::gtest_main ${arg_LINK})
  target_compile_options(${name}_test PRIVATE -O0) # A third of the time to compile.
  if(arg_NEEDS)
    add_dependencies(${name}_test ${arg_NEEDS})
  endif()
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(sdk)
add_subdirectory(operations)
add_subdirectory(core)
foreach(plugin IN LISTS SONDE_PLUGINS)
  if(TARGET sonde_${plugin})
    add_subdirectory(plugins/${plugin})
  endif()
endforeach()
add_subdirectory(routes)
add_subdirectory(embedding)
add_subdirectory(benchmarks)
add_subdirectory(doctor)
add_subdirectory(abi)
add_subdirectory(conformance)

add_subdirectory(../fakes/plugins fakes)

file(GLOB sources CONFIGURE_DEPENDS *.cpp decisions/*.cpp)
sonde_add_test(core ${sources} LINK sonde_core
  NEEDS sonde_cli fake_plugin not_a_plugin needy_plugin no_locks hardships guest)
# GoogleTest and Boost.JSON take longer to parse than the tests do.
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(core_test PRIVATE <gmock/gmock.h> <boost/json.hpp> <filesystem>)
endif()
# Like the command, it finds the worker in ../lib/sonde.
set_target_properties(core_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

sonde_add_test(library library/embedding_test.cpp library/host_test.cpp LINK Sonde::sonde NEEDS sonde_cli fake_plugin)
add_library(guest MODULE library/guest.cpp)
target_link_libraries(guest PRIVATE Sonde::sonde)
set_target_properties(guest PROPERTIES PREFIX "")

# For scripts/release-check.
add_executable(slow_test EXCLUDE_FROM_ALL slow/endurance_test.cpp)
target_link_libraries(slow_test PRIVATE sonde_core sonde_test_support GTest::gtest_main)
target_compile_options(slow_test PRIVATE -O0)
add_dependencies(slow_test sonde_cli fake_plugin)
set_target_properties(slow_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

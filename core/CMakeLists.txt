file(GLOB_RECURSE verify_sources CONFIGURE_DEPENDS src/verify/*.cpp)
add_library(sonde_verify STATIC ${verify_sources})
target_include_directories(sonde_verify PUBLIC src)
target_link_libraries(sonde_verify PUBLIC sonde_catalogue)
# References follow a device's rounding step by step.
target_compile_options(sonde_verify PRIVATE -ffp-contract=off)
set_source_files_properties(src/verify/chains.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)

find_package(Boost 1.81 REQUIRED)
# Debian's static Boost.JSON is not position-independent, so it is compiled here.
file(CONFIGURE OUTPUT boost_json.cpp CONTENT "#include <boost/json/src.hpp>\n")
add_library(sonde_json STATIC ${CMAKE_CURRENT_BINARY_DIR}/boost_json.cpp)
target_link_libraries(sonde_json PUBLIC Boost::headers)
target_compile_definitions(sonde_json PUBLIC BOOST_JSON_NO_LIB BOOST_CONTAINER_NO_LIB)

# Built by the fuzz preset, and run by ./run. The readers alone take half as long as all the core.
set(core ${PROJECT_SOURCE_DIR}/core/src)
file(GLOB readers CONFIGURE_DEPENDS ${core}/model/*.cpp ${core}/records/*.cpp ${core}/analysis/*.cpp
  ${core}/snapshot/*.cpp ${core}/fleet/*.cpp ${core}/platform/${SONDE_SYSTEM}/*.cpp)
add_library(sonde_readers STATIC ${readers}
  ${core}/platform/files.cpp ${core}/platform/system.cpp
  ${core}/cache/packed_operations.cpp ${core}/cache/stored_json.cpp ${core}/registry/fit_store.cpp
  ${core}/discovery/nameless.cpp ${core}/discovery/physical.cpp)
target_include_directories(sonde_readers PUBLIC ${core} ${core}/../include)
target_link_libraries(sonde_readers PUBLIC sonde_catalogue sonde_compose sonde_json)
target_compile_definitions(sonde_readers PRIVATE SONDE_VERSION="${PROJECT_VERSION}")

add_custom_target(fuzzers)
foreach(name IN ITEMS messages stored typed sysfs snapshots)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--gc-sections)
  target_link_libraries(fuzz_${name} PRIVATE sonde_readers)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

set(machine ${PROJECT_SOURCE_DIR}/plugins/cpu/machine)
target_sources(fuzz_sysfs PRIVATE ${machine}/limits.cpp ${machine}/mac.cpp ${machine}/sysctl.cpp
  ${machine}/topology.cpp ${machine}/hwloc.cpp)
target_include_directories(fuzz_sysfs PRIVATE ${PROJECT_SOURCE_DIR}/plugins/cpu)
target_link_libraries(fuzz_sysfs PRIVATE sonde_sdk hwloc)

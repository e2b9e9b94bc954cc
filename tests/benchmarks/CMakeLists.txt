# The programs that the suite beside this file runs. None is a test: scripts/benchmark runs them.
add_subdirectory(peers)

function(sonde_add_benchmark name)
  add_executable(sonde_${name} ${name}.cpp)
  target_link_libraries(sonde_${name} PRIVATE ${ARGN})
  set_target_properties(sonde_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

sonde_add_benchmark(recipe sonde_core)
sonde_add_benchmark(add_cards Sonde::sonde)
find_package(benchmark QUIET)
if(benchmark_FOUND)
  sonde_add_benchmark(hosts Sonde::sonde benchmark::benchmark_main)
  sonde_add_benchmark(queries Sonde::sonde benchmark::benchmark)
endif()

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A plugin that needs libouter.so, which needs libinner.so.1, of which there are two builds.
foreach(number IN ITEMS 1 2)
  add_library(inner_${number} MODULE libraries/inner.c)
  target_compile_definitions(inner_${number} PRIVATE NUMBER=${number})
  target_link_options(inner_${number} PRIVATE LINKER:-soname,libinner.so.1)
endforeach()
add_library(outer SHARED libraries/outer.c)
target_link_libraries(outer PRIVATE $<TARGET_FILE:inner_1>)
add_dependencies(outer inner_1)
set_target_properties(outer PROPERTIES SKIP_BUILD_RPATH ON)
sonde_add_plugin(bringer libraries/bringer.c)
target_link_libraries(sonde_bringer PRIVATE outer)
target_link_options(sonde_bringer PRIVATE LINKER:--allow-shlib-undefined)

add_subdirectory(../../sdk/examples/probe_c examples/probe_c)
add_subdirectory(../../sdk/examples/own_benchmark examples/own_benchmark)

sonde_add_test(conformance check_test.cpp dropping_test.cpp projects_test.cpp shipped_test.cpp
  NEEDS sonde_cli fake_plugin not_a_plugin needy_plugin abi_frozen abi_later inner_2 sonde_bringer
    sonde_meminfo sonde_sorter)
set_target_properties(conformance_test PROPERTIES UNITY_BUILD ON)
foreach(plugin IN LISTS SONDE_PLUGINS)
  if(TARGET sonde_${plugin})
    add_dependencies(conformance_test sonde_${plugin})
    string(TOUPPER SONDE_HAS_${plugin} built)
    target_compile_definitions(conformance_test PRIVATE ${built})
  endif()
  if(TARGET sonde_fake_${plugin})
    target_link_libraries(conformance_test PRIVATE sonde_fake_${plugin})
  endif()
endforeach()

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fakes/plugins)
set(CMAKE_SHARED_MODULE_PREFIX "")

add_library(fake_plugin MODULE fake.c)
target_include_directories(fake_plugin PRIVATE ${PROJECT_SOURCE_DIR}/sdk/include)
target_compile_options(fake_plugin PRIVATE -fexceptions -O3)
if(NOT CMAKE_CROSSCOMPILING)
  target_compile_options(fake_plugin PRIVATE -march=native) # Its dot products need wide vectors.
endif()
target_link_libraries(fake_plugin PRIVATE m Threads::Threads ${CMAKE_DL_LIBS})

add_library(not_a_plugin SHARED unrelated.c)
add_library(needy_plugin MODULE unrelated.c)
target_link_libraries(needy_plugin PRIVATE not_a_plugin)
target_link_options(needy_plugin PRIVATE LINKER:--no-as-needed)
set_target_properties(needy_plugin PROPERTIES SKIP_BUILD_RPATH ON)

add_library(no_locks MODULE no_locks.c)
add_library(hardships MODULE hardships.c)
set_target_properties(fake_plugin no_locks hardships PROPERTIES UNITY_BUILD OFF)

add_library(fake_wgpu MODULE library.cpp)
set_target_properties(fake_wgpu PROPERTIES CXX_VISIBILITY_PRESET default SKIP_BUILD_RPATH ON)
target_link_libraries(fake_wgpu PRIVATE sonde_wgpu_headers ${CMAKE_DL_LIBS})
# By its path, which the linker records because the library has no SONAME.
target_link_options(fake_wgpu PRIVATE LINKER:--no-as-needed,${SONDE_WGPU_FOUND_COPY})

add_library(crashing_vulkan_driver MODULE crashing_driver.c)

# Needs no Apple SDK: the frameworks are opened at run time, and Metal compiles the kernels.
add_library(sonde_metal_parts OBJECT compute_device.cpp gpus.cpp matrix.cpp objc.cpp pipeline.cpp
  properties.cpp queue.cpp registry.cpp sources.cpp status.cpp system.cpp)
target_link_libraries(sonde_metal_parts PUBLIC Sonde::kit)

set(sources tile_product.metal ${CMAKE_CURRENT_SOURCE_DIR}/kernels/tile_product.metal
  tiles.h ${CMAKE_CURRENT_SOURCE_DIR}/kernels/tiles.h)
foreach(path IN LISTS SONDE_KERNEL_SOURCES)
  cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${SONDE_KERNEL_DIR} OUTPUT_VARIABLE name)
  list(APPEND sources ${name} ${path})
endforeach()
sonde_embed(sonde_metal_parts metal_sources ${sources})

sonde_add_plugin(metal plugin.cpp)
target_link_libraries(sonde_metal PRIVATE sonde_metal_parts)

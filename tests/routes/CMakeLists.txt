# One chip through several plugins. Each file is built when its plugins are.
if(NOT TARGET sonde_vulkan OR NOT TARGET sonde_opencl OR NOT TARGET sonde_cpu)
  return()
endif()
sonde_add_test(routes software_test.cpp
  LINK sonde_fake_vulkan sonde_fake_opencl NEEDS sonde_cli sonde_cpu)
if(TARGET sonde_fake_cuda)
  target_sources(routes_test PRIVATE h100_test.cpp)
  target_link_libraries(routes_test PRIVATE sonde_fake_cuda)
endif()

# A driver for the real loader. Tests link sonde_fake_opencl and include fakes/opencl/fake.hpp.
add_library(fake_opencl_driver MODULE description.cpp driver.cpp)
target_include_directories(fake_opencl_driver SYSTEM PRIVATE ${SONDE_OPENCL_HEADERS})
target_compile_options(fake_opencl_driver PRIVATE -O0)
target_link_libraries(fake_opencl_driver PRIVATE ${CMAKE_DL_LIBS})

add_library(sonde_fake_opencl INTERFACE)
target_compile_definitions(sonde_fake_opencl INTERFACE
  SONDE_FAKE_OPENCL="$<TARGET_FILE:fake_opencl_driver>")
add_dependencies(sonde_fake_opencl fake_opencl_driver sonde_opencl)

# A driver for the real loader. Tests link sonde_fake_vulkan and include fakes/vulkan/fake.hpp.
add_library(fake_vulkan_description STATIC description.cpp)
add_library(fake_vulkan_driver MODULE driver.cpp replay.cpp wrap.cpp)
target_include_directories(fake_vulkan_driver PRIVATE ${PROJECT_SOURCE_DIR}/plugins/vulkan)
target_link_libraries(fake_vulkan_driver PRIVATE
  fake_vulkan_description sonde_vulkan_headers ${CMAKE_DL_LIBS})
foreach(target fake_vulkan_description fake_vulkan_driver)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

add_library(sonde_fake_vulkan INTERFACE)
target_compile_definitions(sonde_fake_vulkan INTERFACE
  SONDE_FAKE_VULKAN="$<TARGET_FILE:fake_vulkan_driver>")
add_dependencies(sonde_fake_vulkan fake_vulkan_driver sonde_vulkan)

# Fake ROCm libraries under their real names, in a folder for each of HIP 5, 6 and 7. Tests link
# sonde_fake_rocm and include fakes/rocm/fake.hpp.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/lib)
set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_UNITY_BUILD OFF)
add_compile_options(-O0)
include_directories(${PROJECT_SOURCE_DIR}/plugins/rocm)

add_library(fake_hip_code OBJECT machine.cpp devices.cpp streams.cpp code_object.cpp kernels.cpp)
target_compile_definitions(fake_hip_code PRIVATE FAKE_HIP_CLANG="${SONDE_CLANG}")
target_link_libraries(fake_hip_code PUBLIC Sonde::kit_host PRIVATE sonde_json)
add_library(fake_hiprtc_code OBJECT hiprtc.cpp)
add_library(fake_hipblaslt_code OBJECT hipblaslt.cpp)
target_compile_options(fake_hipblaslt_code PRIVATE -O2) # It really multiplies.
target_link_libraries(fake_hipblaslt_code PUBLIC sonde_catalogue)

add_library(sonde_fake_rocm INTERFACE)
target_compile_definitions(sonde_fake_rocm INTERFACE SONDE_FAKE_ROCM_DIR="${folder}")
add_dependencies(sonde_fake_rocm sonde_rocm)

function(add_fake_rocm name soversion major)
  add_library(fake_${name}_${major} SHARED)
  target_link_libraries(fake_${name}_${major} PRIVATE ${ARGN})
  set_target_properties(fake_${name}_${major} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${soversion} LIBRARY_OUTPUT_DIRECTORY ${folder}/${major})
  add_dependencies(sonde_fake_rocm fake_${name}_${major})
endfunction()

foreach(major 5 6 7)
  add_fake_rocm(amdhip64 ${major} ${major} fake_hip_code)
  target_sources(fake_amdhip64_${major} PRIVATE release.cpp)
  target_compile_definitions(fake_amdhip64_${major} PRIVATE FAKE_HIP_MAJOR=${major})
  if(major EQUAL 5)
    target_link_libraries(fake_amdhip64_5 PRIVATE fake_hiprtc_code)
  else()
    math(EXPR soversion "${major} - 6")
    add_fake_rocm(hiprtc ${major} ${major} fake_hiprtc_code fake_amdhip64_${major})
    add_fake_rocm(hipblaslt ${soversion} ${major} fake_hipblaslt_code fake_amdhip64_${major})
  endif()
endforeach()

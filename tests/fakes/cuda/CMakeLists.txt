# Fake NVIDIA libraries under their real names. Tests link sonde_fake_cuda and include
# fakes/cuda/fake.hpp.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${folder})
set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_UNITY_BUILD OFF)
add_subdirectory(../ptx ptx)
add_compile_options(-O0)
include_directories(${PROJECT_SOURCE_DIR}/plugins/cuda)

add_library(fake_cuda_machine SHARED machine.cpp)
target_compile_definitions(fake_cuda_machine PRIVATE
  FAKE_CUDA_RECORDING="${CMAKE_CURRENT_SOURCE_DIR}/h100.json")
target_link_libraries(fake_cuda_machine PRIVATE sonde_json)

add_library(fake_cuda_code OBJECT devices.cpp memory.cpp images.cpp streams.cpp kernels.cpp
  interpreting.cpp)
target_link_libraries(fake_cuda_code PUBLIC Sonde::kit_host fake_ptx)
add_library(fake_nvml_code OBJECT nvml.cpp)
add_library(fake_cublaslt_code OBJECT cublaslt.cpp)
target_compile_options(fake_cublaslt_code PRIVATE -O2) # It really multiplies.
target_link_libraries(fake_cublaslt_code PUBLIC Sonde::kit)

add_library(sonde_fake_cuda INTERFACE)
target_compile_definitions(sonde_fake_cuda INTERFACE SONDE_FAKE_CUDA_DIR="${folder}")
add_dependencies(sonde_fake_cuda sonde_cuda)

# An older edition lacks the functions that follow its code, and has a folder of its own.
function(add_fake name soversion edition code)
  set(target fake_${name}_${edition})
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE ${code} fake_cuda_machine)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${soversion})
  add_dependencies(sonde_fake_cuda ${target})
  if(ARGN)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ local: ${ARGN}; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}/${edition})
  endif()
endfunction()

add_fake(cuda 1 current fake_cuda_code)
add_fake(nvidia-ml 1 current fake_nvml_code)
add_fake(cublasLt 13 current "fake_cublaslt_code;fake_cuda_current")
add_fake(cuda 1 old fake_cuda_code cuEventElapsedTime_v2 cuDeviceGetUuid_v2)
add_fake(nvidia-ml 1 old fake_nvml_code nvmlDeviceGetCurrentClocksEventReasons nvmlDeviceGetPciInfo_v3)
add_fake(cuda 1 ancient fake_cuda_code cuDeviceTotalMem_v2)

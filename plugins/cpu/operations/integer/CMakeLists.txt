# The hashes, transforms and markets.
sonde_cpu_family(integer family.cpp hashes.cpp markets.cpp passes.cpp transforms.cpp)

# sonde_integer_kernels(NAME SOURCE OPTION...) compiles a source for one instruction set.
function(sonde_integer_kernels name source)
  set(target sonde_cpu_integer_${name})
  add_library(${target} OBJECT ${source})
  target_include_directories(${target} PRIVATE ../.. ${SONDE_KERNEL_DIR})
  target_compile_definitions(${target} PRIVATE SONDE_LANES_NAME=${name})
  target_compile_options(${target} PRIVATE ${ARGN})
  target_sources(sonde_cpu_integer PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

sonde_integer_kernels(baseline lanes/kernels.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  sonde_integer_kernels(avx2 lanes/kernels.cpp -mavx2 -mfma)
  sonde_integer_kernels(avx512 lanes/kernels.cpp -mfma -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  sonde_integer_kernels(sha_ni sha_ni.cpp -msha -msse4.1)
endif()

if(TARGET sonde_cpu_libcrypto)
  sonde_cpu_family(openssl_hashes openssl_hashes.cpp)
  target_link_libraries(sonde_cpu_openssl_hashes PUBLIC sonde_cpu_libcrypto)
endif()

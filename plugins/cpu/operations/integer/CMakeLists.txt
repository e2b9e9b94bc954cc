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
if(architecture STREQUAL x86)
  sonde_integer_kernels(avx2 lanes/kernels.cpp ${flags_avx2})
  sonde_integer_kernels(avx512 lanes/kernels.cpp ${flags_avx512})
elseif(architecture STREQUAL arm)
  sonde_integer_kernels(neon_sha3 neon_sha3.cpp ${flags_neon_sha3})
endif()
if(architecture)
  sonde_integer_kernels(sha_instructions sha_instructions.cpp ${flags_sha_instructions})
endif()

if(TARGET sonde_cpu_libcrypto)
  sonde_cpu_family(openssl_hashes openssl_hashes.cpp)
  target_link_libraries(sonde_cpu_openssl_hashes PUBLIC sonde_cpu_libcrypto)
endif()

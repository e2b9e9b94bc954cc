# A set of kernels is one file with its own flags, which runs only where `kernel_sets` allows it.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  return()
endif()
sonde_cpu_family(ceilings offers.cpp compute.cpp memory.cpp latency.cpp kernels/x86.cpp)

function(add_kernel_set name)
  target_sources(sonde_cpu_ceilings PRIVATE kernels/${name}.cpp)
  set_source_files_properties(kernels/${name}.cpp PROPERTIES
    COMPILE_OPTIONS "-O2;-ffp-contract=fast;-falign-loops=64;${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

set(avx2 -mavx2 -mfma)
set(avx512 ${avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
add_kernel_set(sse2)
add_kernel_set(avx2 ${avx2})
add_kernel_set(avx512 ${avx512})
add_kernel_set(avx512_fp16 ${avx512} -mavx512fp16)
add_kernel_set(tiles ${avx512})

# Every portable kernel. sonde_kernel() is in sdk/cmake/SondeKernels.cmake.

sonde_kernel(fill fill.h WORKGROUP 128)

sonde_kernel(fma_chain ceilings/chains.h WORKGROUP 128 TYPES f32 f64)
sonde_kernel(fma_chain ceilings/chains.h WORKGROUP 128 TYPES f16 NEEDS f16)
sonde_kernel(mad_ring ceilings/chains.h WORKGROUP 128 TYPES i32 i64)
sonde_kernel(dot_ring ceilings/chains.h WORKGROUP 128 TYPES i8 NEEDS dot)
sonde_kernel(read_sum ceilings/read_sum.h WORKGROUP 128)
sonde_kernel(shared_read ceilings/shared_read.h WORKGROUP 128 SHARED 16384)
# With fewer threads, a large GPU could not start workgroups as fast as it moves their data.
sonde_kernel(stream_write ceilings/stream.h WORKGROUP 256 DEFINES STREAM_WRITE)
sonde_kernel(stream_copy ceilings/stream.h WORKGROUP 256 DEFINES STREAM_COPY)
sonde_kernel(stream_triad ceilings/stream.h WORKGROUP 256)
sonde_kernel(chase_link ceilings/chase.h WORKGROUP 128 DEFINES CHASE_LINK)
sonde_kernel(chase ceilings/chase.h WORKGROUP 1)
sonde_kernel(count ceilings/count.h WORKGROUP 1)

include(${CMAKE_CURRENT_LIST_DIR}/ml/kernels.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/crypto/kernels.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/zk/kernels.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dex/kernels.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/blocks/kernels.cmake)

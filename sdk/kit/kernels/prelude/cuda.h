/* The CUDA dialect, for clang with none of the toolkit's headers or libraries. It is included once
 * for each kernel, inside that kernel's namespace. */

#define SK_FN [[maybe_unused]] static inline __attribute__((device, always_inline))
#define SK_TABLE_SPACE [[maybe_unused]] static __attribute__((device))
#include "cxx.h"

/* Every kernel takes the same arguments, so that launching one needs no knowledge of it. */
#define SK_ARGUMENTS                                                                          \
  const SkParameters sk_parameters, void *__restrict sk_buffer0, void *__restrict sk_buffer1, \
      void *__restrict sk_buffer2, void *__restrict sk_buffer3, void *__restrict sk_buffer4,  \
      void *__restrict sk_buffer5, void *__restrict sk_buffer6, void *__restrict sk_buffer7

#define SK_IN(binding, type, name) const type* name = (const type*)sk_buffers[binding];
#define SK_OUT(binding, type, name) type* name = (type*)sk_buffers[binding];
#define SK_IMAGE(name) u64 name = (u64)sk_buffers[0]; /* A texture object. */
/* The buffers become members, so that the body can follow the macro as it does in GLSL. */
#define SK_KERNEL(buffers)                                                                        \
  struct SkKernel {                                                                               \
    const SkParameters& sk_parameters;                                                            \
    void* sk_buffers[8];                                                                          \
    buffers inline __attribute__((device, always_inline)) void body() const;                      \
  };                                                                                              \
  extern "C" __attribute__((global, launch_bounds(SK_WORKGROUP))) void SK_JOIN(                   \
      sonde_, SK_NAME)(SK_ARGUMENTS) {                                                            \
    SkKernel{sk_parameters,                                                                       \
             {sk_buffer0, sk_buffer1, sk_buffer2, sk_buffer3, sk_buffer4, sk_buffer5, sk_buffer6, \
              sk_buffer7}}                                                                        \
        .body();                                                                                  \
  }                                                                                               \
  inline __attribute__((device)) void SkKernel::body() const
#define SK_GROUP ((u32)__nvvm_read_ptx_sreg_ctaid_x())
#define SK_LOCAL ((u32)__nvvm_read_ptx_sreg_tid_x())
#define SK_SHARED_INNER(type, name, count) static __attribute__((shared)) type name[count];
#define SK_BARRIER() __syncthreads()
#define SK_UNROLL _Pragma("unroll")
#define SK_UNROLL_4 _Pragma("unroll 4")

SK_FN f16x2 sk_fma(f16x2 a, f16x2 b, f16x2 c) { return __builtin_elementwise_fma(a, b, c); }
SK_FN f32 sk_exp(f32 x) { return __nvvm_ex2_approx_ftz_f(x * 1.44269504f); }
SK_FN u32x4 sk_texel(u64 texture, u32 x, u32 y) {
  u32 a, b, c, d;
  asm("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
      : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
      : "l"(texture), "r"(x), "r"(y));
  return (u32x4){a, b, c, d};
}
SK_FN u32 sk_dot4(u32 a, u32 b, u32 sum) {
#if __CUDA_ARCH__ >= 610
  asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
#else
  for (u32 shift = 0; shift < 32; shift += 8)
    sum += (u32)((signed char)(a >> shift) * (signed char)(b >> shift));
#endif
  return sum;
}

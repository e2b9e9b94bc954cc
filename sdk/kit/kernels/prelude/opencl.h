/* OpenCL C 1.2, compiled at run time. The plugin defines SK_LANES, and SK_DOT_PTX for an NVIDIA
 * card that has dp4a. These words are reserved here, so no kernel may use them as names: half,
 * local, global, constant, kernel. */

#pragma OPENCL FP_CONTRACT ON

#define SK_VECTORS(name, type) \
  typedef type name;           \
  typedef type##2 name##x2;    \
  typedef type##4 name##x4;    \
  typedef type##8 name##x8;    \
  typedef type##16 name##x16;

SK_VECTORS(u8, uchar)
SK_VECTORS(u16, ushort)
SK_VECTORS(u32, uint)
SK_VECTORS(i32, int)
SK_VECTORS(f32, float)
#if !defined(__EMBEDDED_PROFILE__) || defined(cles_khr_int64)
SK_VECTORS(u64, ulong)
SK_VECTORS(i64, long)
#endif
#if defined(SK_NEEDS_F16)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
SK_VECTORS(f16, half)
#endif
#if defined(SK_NEEDS_F64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
SK_VECTORS(f64, double)
#endif

#define SK_FN static inline __attribute__((always_inline))
#define SK_IN(binding, type, name) __global const type* restrict name,
#define SK_OUT(binding, type, name) __global type* restrict name,
#define SK_IMAGE(name) __read_only image2d_t name,
#define sk_texel(name, x, y) read_imageui(name, (int2)((int)(x), (int)(y)))
#define SK_KERNEL(buffers)                                                          \
  __kernel __attribute__((reqd_work_group_size(SK_WORKGROUP, 1, 1))) void sk_entry( \
      buffers uint16 sk_parameters)
#define SK_PARAM(index) sk_parameters[index]
#define SK_GROUP ((u32)get_group_id(0))
#define SK_LOCAL ((u32)get_local_id(0))
#define SK_SHARED_OUTER(type, name, count)
#define SK_SHARED_INNER(type, name, count) __local type name[count];
#define SK_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define SK_TABLE(type, name, count) __constant type name[count]
#define SK_CAST(type, value) ((type)(value))
#define SK_SPLAT(type, value) ((type)(value))
#define SK_UNROLL _Pragma("unroll")
#define SK_UNROLL_4 _Pragma("unroll 4")

/* On a CPU, fma() is a library call, and a slow one without the instruction. */
#if SK_LANES > 1
#define sk_fma(a, b, c) ((a) * (b) + (c))
#else
#define sk_fma(a, b, c) fma(a, b, c)
#endif
#define sk_sqrt(x) sqrt(x)
#define sk_floor(x) floor(x)
#define sk_abs(x) fabs(x)
#define sk_fmax(a, b) fmax(a, b)
#define sk_atomic_add(place, value) atomic_add(&(place), value)
#define sk_f64_bits(x) as_uint2((f64)(x))

SK_FN f32 sk_exp(f32 x) { return exp(x); }
SK_FN u32 sk_f32_bits(f32 x) { return as_uint(x); }
SK_FN f32 sk_bits_f32(u32 x) { return as_float(x); }
SK_FN u32 sk_min(u32 a, u32 b) { return a < b ? a : b; }
SK_FN u32 sk_rotate_left(u32 x, u32 n) { return (x << (n & 31u)) | (x >> (-n & 31u)); }
SK_FN u32 sk_mulhi(u32 a, u32 b) {
#if SK_LANES > 1 /* PoCL's mul_hi is a call, and multiplies by halves. */
  return (u32)((u64)a * b >> 32);
#else
  return mul_hi(a, b);
#endif
}

/* Through a vector, which may alias the halves. */
SK_FN u32 sk_pack_f16(f32 low, f32 high) {
  ushort2 halves;
  vstore_half2_rte((f32x2)(low, high), 0, (__private half*)&halves);
  return as_uint(halves);
}
SK_FN f32x2 sk_unpack_f16(u32 x) {
  ushort2 halves = as_ushort2(x);
  return vload_half2(0, (__private const half*)&halves);
}

SK_FN u32 sk_dot4(u32 a, u32 b, u32 sum) {
#if defined(SK_DOT_PTX)
  __asm__("dp4a.s32.s32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(sum));
  return sum;
#elif defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
  return sum + (u32)dot_4x8packed_ss_int(a, b);
#else
  int4 products = convert_int4(as_char4(a)) * convert_int4(as_char4(b));
  return sum + (u32)(products.x + products.y + products.z + products.w);
#endif
}

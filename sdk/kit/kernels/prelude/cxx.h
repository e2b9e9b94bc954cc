/* What the C++ dialects (host, CUDA, HIP) share: GNU vectors and built-in functions.
 * The including prelude has defined SK_FN. */

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
typedef u8 u8x2 __attribute__((vector_size(2)));
typedef u16 u16x2 __attribute__((vector_size(4)));
typedef u32 u32x2 __attribute__((vector_size(8)));
typedef u32 u32x4 __attribute__((vector_size(16)));
typedef f16 f16x2 __attribute__((vector_size(4)));
typedef f32 f32x2 __attribute__((vector_size(8)));
typedef f32 f32x4 __attribute__((vector_size(16)));
typedef f64 f64x2 __attribute__((vector_size(16)));

struct SkParameters {
  u32 word[16];
};

#define SK_LANES 1
#define SK_CAST(type, value) ((type)(value))
#define SK_SPLAT(type, value) ((value) - (type){}) /* Adding a float zero is an instruction. */
#define SK_PARAM(index) sk_parameters.word[index]
#define SK_SHARED_OUTER(type, name, count)
#define SK_TABLE(type, name, count) SK_TABLE_SPACE const type name[count]
#define sk_atomic_add(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_RELAXED)

SK_FN u32 sk_f32_bits(f32 x) { return __builtin_bit_cast(u32, x); }
SK_FN f32 sk_bits_f32(u32 x) { return __builtin_bit_cast(f32, x); }
SK_FN u32x2 sk_f64_bits(f64 x) { return __builtin_bit_cast(u32x2, x); }
SK_FN u32 sk_mulhi(u32 a, u32 b) { return (u32)((u64)a * b >> 32); }
SK_FN u32 sk_rotate_left(u32 x, u32 n) { return (x << (n & 31u)) | (x >> (-n & 31u)); }
SK_FN u32 sk_pack_f16(f32 low, f32 high) {
  return __builtin_bit_cast(u32, (f16x2){(f16)low, (f16)high});
}
SK_FN f32x2 sk_unpack_f16(u32 x) {
  const f16x2 halves = __builtin_bit_cast(f16x2, x);
  return (f32x2){(f32)halves[0], (f32)halves[1]};
}
SK_FN f32 sk_fma(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
SK_FN f64 sk_fma(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }
SK_FN f32 sk_sqrt(f32 x) { return __builtin_sqrtf(x); }
SK_FN f64 sk_sqrt(f64 x) { return __builtin_sqrt(x); }
SK_FN f32 sk_floor(f32 x) { return __builtin_floorf(x); }
SK_FN f64 sk_floor(f64 x) { return __builtin_floor(x); }
SK_FN f32 sk_abs(f32 x) { return __builtin_fabsf(x); }
SK_FN f64 sk_abs(f64 x) { return __builtin_fabs(x); }
SK_FN f32 sk_fmax(f32 a, f32 b) { return __builtin_fmaxf(a, b); }
SK_FN f64 sk_fmax(f64 a, f64 b) { return __builtin_fmax(a, b); }
SK_FN u32 sk_min(u32 a, u32 b) { return a < b ? a : b; }

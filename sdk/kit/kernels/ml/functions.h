/* Element functions of `real` (f32, or f64 with SK_TYPE_F64), with no branches and no buffers. */

#if defined(SK_TYPE_F64)
/* GLSL has no exp for f64. Arguments are clamped to where the result is a normal number. */
SK_FN f64 exponential(f64 x) {
  x = -sk_fmax(-sk_fmax(x, REAL(-698)), REAL(-698));
  f64 twos = sk_floor(x * REAL(1.4426950408889634) + REAL(0.5));
  /* ln 2 in two parts, the first short enough for an exact product. */
  f64 rest = sk_fma(twos, REAL(-0.693145751953125), x);
  rest = sk_fma(twos, REAL(-1.4286068203094173e-06), rest);
  /* Taylor's series times 13!, which makes every coefficient an integer. */
  f64 series = REAL(1);
  f64 coefficient = REAL(1);
  SK_UNROLL for (u32 k = 13u; k > 0u; --k) {
    coefficient *= REAL(k);
    series = sk_fma(series, rest, coefficient);
  }
  /* 2^twos, from an eighth root that fits f32's exponent. */
  u32 biased = SK_CAST(u32, twos + REAL(127 * 8));
  f64 power = REAL(sk_bits_f32(biased / 8u << 23));
  SK_UNROLL for (u32 k = 0u; k < 3u; ++k) power *= power;
  return series * (REAL(1) / coefficient) * REAL(1u << biased % 8u) * power;
}
#else
SK_FN f32 exponential(f32 x) { return sk_exp(x); }
#endif

/* The normal distribution's tail beyond x is exp(-x^2 / 2) * t * P(2t - 1), with t = 4 / (4 + x).
 * These are P's coefficients, highest first, by Chebyshev interpolation over all x from 0 up: the
 * error is 2.3e-16 for f64 and 1.1e-8 for f32. */
#if defined(SK_TYPE_F64)
#define TAIL_TERMS 22u
SK_TABLE(f64, tail_series, TAIL_TERMS) = {
    REAL(3.1180536327184533e-10),  REAL(1.6896271008305373e-09),  REAL(-4.8525512114862413e-09),
    REAL(-1.4154757085584840e-08), REAL(4.0467087815632965e-08),  REAL(5.8725687091181411e-08),
    REAL(-2.5663000890262686e-07), REAL(-1.5000440319058663e-07), REAL(1.4806324361508134e-06),
    REAL(1.7530146733076895e-07),  REAL(-8.7863554158346214e-06), REAL(-4.7576312579525062e-07),
    REAL(5.7773770357532435e-05),  REAL(3.3335803458519882e-05),  REAL(-4.0770461871887404e-04),
    REAL(-8.6992305789305644e-04), REAL(1.8850472419479894e-03),  REAL(1.5099143720573253e-02),
    REAL(4.6630464489907819e-02),  REAL(9.6784350185607451e-02),  REAL(1.5197416049297305e-01),
    REAL(1.8882128260393766e-01)};
#else
#define TAIL_TERMS 10u
SK_TABLE(f32, tail_series, TAIL_TERMS) = {
    4.06540900e-05f, 3.23350186e-05f, -3.93938039e-04f, -8.69049094e-04f, 1.88031389e-03f,
    1.50988283e-02f, 4.66310461e-02f, 9.67843899e-02f,  1.51974149e-01f,  1.88821282e-01f};
#endif

SK_FN real relu(real x) { return sk_fmax(x, ZERO); }

SK_FN real gelu(real x) {
  real t = REAL(1) / sk_fma(sk_abs(x), REAL(0.25f), REAL(1));
  real centred = sk_fma(t, REAL(2), REAL(-1));
  real series = tail_series[0];
  SK_UNROLL for (u32 k = 1u; k < TAIL_TERMS; ++k) series = sk_fma(series, centred, tail_series[k]);
  return relu(x) - sk_abs(x) * t * series * exponential(REAL(-0.5f) * x * x);
}

SK_FN real sigmoid(real x) { return REAL(1) / (REAL(1) + exponential(-x)); }

/* What a normalisation multiplies by. */
SK_FN real inverse_deviation(real variance) {
  return REAL(1) / sk_sqrt(variance + REAL(1) / REAL(100000));
}

sonde_kernel(modmul_bn254 blocks/modmul.h WORKGROUP 128 DEFINES MODMUL_WORDS=8u)
sonde_kernel(modmul_bls12_381 blocks/modmul.h WORKGROUP 128 DEFINES MODMUL_WORDS=12u)
sonde_kernel(modmul_wide_bn254 blocks/modmul.h WORKGROUP 128 NEEDS i64 DEFINES MODMUL_WORDS=8u)
sonde_kernel(modmul_wide_bls12_381 blocks/modmul.h WORKGROUP 128 NEEDS i64 DEFINES MODMUL_WORDS=12u)

sonde_kernel(sha256 crypto/digests.h WORKGROUP 64)
sonde_kernel(keccak256 crypto/digests.h WORKGROUP 64 DEFINES HASH_KECCAK)
sonde_kernel(poseidon crypto/poseidon.h WORKGROUP 64)
sonde_kernel(merkle_level crypto/merkle.h WORKGROUP 64)

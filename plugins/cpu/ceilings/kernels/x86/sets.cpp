#include "ceilings/kernels/sets.hpp"

#include "machine/x86.hpp"

namespace sonde::cpu {

KernelSet amx_bf16_set(), amx_int8_set(), avx512_bf16_set(), avx512_fp16_set(), avx512_vnni_set();
KernelSet avx_vnni_set(), avx512_set(), avx2_set(), sse2_set(), scalar_set();
KernelSet avx512_converting_set(), f16c_set();
KernelSet avx512_vaes_set(), avx2_vaes_set(), aes_ni_set(), sse4_2_set();

std::vector<KernelSet> kernel_sets(const Isa& isa) {
  const bool avx512 = isa.has_avx512();
  const bool amx = avx512 && isa.amx_tile && enable_amx();
  return allowed_sets({
      {amx && isa.amx_bf16, amx_bf16_set},
      {amx && isa.amx_int8, amx_int8_set},
      {avx512 && isa.avx512_bf16, avx512_bf16_set},
      {avx512 && isa.avx512_fp16, avx512_fp16_set},
      {avx512 && isa.avx512_vnni, avx512_vnni_set},
      {isa.has_avx2() && isa.avx_vnni, avx_vnni_set},
      {avx512, avx512_set},
      {isa.has_avx2(), avx2_set},
      {true, sse2_set},
      {true, scalar_set},
      {avx512, avx512_converting_set},
      {isa.has_avx2() && isa.f16c, f16c_set},
      {avx512 && isa.vaes, avx512_vaes_set},
      {isa.has_avx2() && isa.vaes, avx2_vaes_set},
      {isa.aes, aes_ni_set},
      {isa.sse4_2, sse4_2_set},
  });
}

}  // namespace sonde::cpu

#include "ceilings/kernels/sets.hpp"

namespace sonde::cpu {

KernelSet sve_i8mm_set(), sve_bf16_set(), sve_set();
KernelSet neon_i8mm_set(), neon_bf16_set(), neon_dot_set(), neon_fp16_set(), neon_set();
KernelSet neon_fhm_set(), neon_aes_set(), crc32_set(), scalar_set();

std::vector<KernelSet> kernel_sets(const Isa& isa) {
  return allowed_sets({
#ifndef __APPLE__
      {isa.sve && isa.sve_i8mm, sve_i8mm_set},
      {isa.sve && isa.sve_bf16, sve_bf16_set},
      {isa.sve, sve_set},
#endif
      {isa.neon_i8mm, neon_i8mm_set},
      {isa.neon_bf16, neon_bf16_set},
      {isa.neon_dot, neon_dot_set},
      {isa.neon_fp16, neon_fp16_set},
      {isa.neon_fhm, neon_fhm_set},
      {isa.aes, neon_aes_set},
      {true, neon_set},
      {isa.crc32, crc32_set},
      {true, scalar_set},
  });
}

}  // namespace sonde::cpu

#include "ceilings/kernels/x86.hpp"

#include "ceilings/kernels/sets.hpp"

namespace sonde::cpu {

std::vector<KernelSet> kernel_sets(const Isa& isa) {
  const bool avx512 = isa.has_avx512();
  const bool amx = avx512 && isa.amx_tile && enable_amx();
  const std::pair<bool, KernelSet> rows[] = {
      {amx && isa.amx_bf16, {.name = "amx_bf16", .tile = &amx_bf16_tile}},
      {amx && isa.amx_int8, {.name = "amx_int8", .tile = &amx_int8_tile}},
      {avx512 && isa.avx512_bf16, {.name = "avx512_bf16", .tile = &avx512_bf16_tile}},
      {avx512 && isa.avx512_fp16, {"avx512_fp16", avx512_fp16_chains}},
      {avx512 && isa.avx512_vnni, {"avx512_vnni", avx512_vnni_chains}},
      {isa.has_avx2() && isa.avx_vnni, {"avx_vnni", avx_vnni_chains}},
      {avx512, {"avx512", avx512_chains, nullptr, &avx512_memory}},
      {isa.has_avx2(), {"avx2", avx2_chains, nullptr, &avx2_memory}},
      {true, {"sse2", sse2_chains, nullptr, &sse2_memory}},
  };
  std::vector<KernelSet> usable;
  for (const auto& [allowed, set] : rows) {
    if (allowed) usable.push_back(set);
  }
  return usable;
}

}  // namespace sonde::cpu

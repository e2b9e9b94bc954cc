// The instruction sets that this process may use.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::cpu {

// Each is true only if the processor has it and the operating system saves its registers.
struct Isa {
  bool sse2 = false, ssse3 = false, sse4_1 = false, sse4_2 = false;
  bool aes = false, pclmulqdq = false, sha = false, gfni = false, bmi2 = false, adx = false;
  bool avx = false, f16c = false, fma = false, avx2 = false, avx_vnni = false;
  bool vaes = false, vpclmulqdq = false;
  bool avx512f = false, avx512dq = false, avx512bw = false, avx512vl = false;
  bool avx512_ifma = false, avx512_vbmi = false, avx512_vbmi2 = false;
  bool avx512_vnni = false, avx512_bf16 = false, avx512_fp16 = false;
  bool amx_tile = false, amx_int8 = false, amx_bf16 = false, amx_fp16 = false;

  // Enough for code built with -mavx2 -mfma.
  bool has_avx2() const { return avx2 && fma; }
  // Enough for that and -mavx512f -mavx512dq -mavx512bw -mavx512vl.
  bool has_avx512() const { return has_avx2() && avx512f && avx512dq && avx512bw && avx512vl; }

  std::vector<std::string_view> names() const;
};

// EAX, EBX, ECX and EDX for a leaf and subleaf.
using Cpuid = std::function<std::array<std::uint32_t, 4>(std::uint32_t, std::uint32_t)>;

// `xcr0` is ignored unless CPUID says that the operating system has set it.
Isa decode_isa(const Cpuid& cpuid, std::uint64_t xcr0);
// From the flags in /proc/cpuinfo.
Isa isa_named(const std::vector<std::string>& flags);
// Of the processor that runs this. Empty on any but x86-64.
Isa host_isa();
// Asks the kernel to let this process use AMX tiles. Without that, their instructions trap.
bool enable_amx();

struct Identity {
  std::string vendor;  // As CPUID spells it: GenuineIntel.
  std::string name;
  unsigned family = 0, model = 0, stepping = 0;
  bool virtualised = false;
};

Identity decode_identity(const Cpuid& cpuid);
Identity host_identity();

}  // namespace sonde::cpu

// What CPUID says of an x86-64 processor.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "machine/isa.hpp"

namespace sonde::cpu {

// EAX, EBX, ECX and EDX for a leaf and subleaf.
using Cpuid = std::function<std::array<std::uint32_t, 4>(std::uint32_t, std::uint32_t)>;

// `xcr0` is ignored unless CPUID says that the operating system has set it.
Isa decode_isa(const Cpuid& cpuid, std::uint64_t xcr0);
Identity decode_identity(const Cpuid& cpuid);

Isa x86_isa_named(const std::vector<std::string>& flags);
std::vector<std::string_view> x86_names(const Isa& isa);

// Both are empty on another architecture.
Isa host_x86_isa();
Identity host_x86_identity();
// Asks the kernel to let this process use AMX tiles. Without that, their instructions trap.
bool enable_amx();

}  // namespace sonde::cpu

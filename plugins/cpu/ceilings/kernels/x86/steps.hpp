// The instructions that the compiler's vector types cannot express. They are written as assembly,
// which serves every width and spares each file the second that immintrin.h takes to compile.
#pragma once

#include "ceilings/kernels/loops.hpp"

namespace sonde::cpu {
namespace {

template <unsigned Bytes>
struct StreamingUnit {
  static constexpr unsigned bytes = Bytes;

  template <class V>
  static void stream(void* to, V value) {
    if constexpr (Bytes == 16) {
      asm("movntdq %1, %0" : "=m"(*static_cast<V*>(to)) : "x"(value));
    } else {
      asm("vmovntdq %1, %0" : "=m"(*static_cast<V*>(to)) : "v"(value));
    }
  }
  static void fence() { asm volatile("sfence" ::: "memory"); }
};

// Without VNNI: the even and the odd bytes as 16-bit pairs, since pmaddubsw would saturate.
struct WidenedDot {
  template <class V, class Halves>
  static V pair_products(Halves a, Halves b) {
    if constexpr (sizeof(V) == 16) {
      asm("pmaddwd %1, %0" : "+x"(a) : "x"(b));
    } else {
      asm("vpmaddwd %1, %0, %0" : "+v"(a) : "v"(b));
    }
    return reinterpret_cast<V>(a);
  }

  template <class V>
  static V next(V x, V neighbour, V constant) {
    using Signed = Vector<std::int16_t, sizeof(V)>;
    using Unsigned = Vector<std::uint16_t, sizeof(V)>;
    const auto bytes = reinterpret_cast<Unsigned>(neighbour);
    const auto even = reinterpret_cast<Unsigned>(reinterpret_cast<Signed>(constant << 8) >> 8);
    const auto odd = reinterpret_cast<Unsigned>(reinterpret_cast<Signed>(constant) >> 8);
    return x + pair_products<V>(bytes & 0xFF, even) + pair_products<V>(bytes >> 8, odd);
  }
};

struct VnniDot {
  template <class V>
  static V next(V x, V neighbour, V constant) {
    if constexpr (sizeof(V) == 64) {
      asm("vpdpbusd %2, %1, %0" : "+v"(x) : "v"(neighbour), "v"(constant));
    } else {
      asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(x) : "x"(neighbour), "x"(constant));
    }
    return x;
  }
};

// The kernels that every width has. Where a step needs more registers, there are fewer chains.
template <unsigned Bytes>
KernelSet vector_set(std::string_view name) {
  constexpr unsigned i64_chains = Bytes == 64 ? 24 : 10;
  static constexpr ChainKernel chains[] = {
      chain_kernel<float, Bytes, SquareAndAdd>(DataType::f32),
      chain_kernel<double, Bytes, SquareAndAdd>(DataType::f64),
      chain_kernel<std::uint16_t, Bytes, MultiplyAndAdd>(DataType::i16),
      chain_kernel<std::uint32_t, Bytes, MultiplyAndAdd>(DataType::i32),
      chain_kernel<std::uint64_t, Bytes, MultiplyAndAdd, i64_chains>(DataType::i64),
      chain_kernel<std::uint32_t, Bytes, WidenedDot, 10>(DataType::u8)};
  return {name, chains, {}, &MemoryLoops<StreamingUnit<Bytes>>::kernels};
}

}  // namespace
}  // namespace sonde::cpu

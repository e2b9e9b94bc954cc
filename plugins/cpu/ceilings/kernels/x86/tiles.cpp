#include "ceilings/kernels/x86/amx_loop.hpp"

namespace sonde::cpu {
namespace {

template <DataType Type>
struct AmxTiles {
  static void configure(const TileConfiguration& configuration) {
    asm volatile("ldtilecfg %0" ::"m"(configuration));
  }
  template <int Tile>
  static void load(const void* from, std::int64_t stride) {
    asm volatile("tileloadd (%0,%1,1), %%tmm%c2" ::"r"(from), "r"(stride), "i"(Tile) : "memory");
  }
  template <int Sum, int A, int B>
  static void multiply() {
    if constexpr (Type == DataType::bf16) {
      asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(Sum), "i"(A), "i"(B));
    } else {
      asm volatile("tdpbssd %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(Sum), "i"(A), "i"(B));
    }
  }
  template <int Tile>
  static void store(void* to, std::int64_t stride) {
    asm volatile("tilestored %%tmm%c2, (%0,%1,1)" ::"r"(to), "r"(stride), "i"(Tile) : "memory");
  }
  static void release() { asm volatile("tilerelease"); }
};

// 20 sums and their 9 operands, in 32 registers.
constexpr unsigned dot_rows = 4;
constexpr unsigned dot_vectors = 5;

void multiply_bf16_pairs(const std::uint32_t* a, const std::uint32_t* b, std::byte* sums,
                         std::uint64_t steps) {
  using Pairs = Vector<std::uint32_t, 64>;
  Pairs rows[dot_rows];
  Pairs columns[dot_vectors];
  Vector<float, 64> tile[dot_rows * dot_vectors] = {};
  SONDE_UNROLLED for (unsigned i = 0; i < dot_rows; ++i) rows[i] = Pairs{} + a[i];
  SONDE_UNROLLED for (unsigned j = 0; j < dot_vectors; ++j) columns[j] = load<Pairs>(b + 16 * j);
  do {
    SONDE_UNROLLED for (unsigned at = 0; at < dot_rows * dot_vectors; ++at) {
      auto sum = tile[at];
      asm("vdpbf16ps %2, %1, %0"
          : "+v"(sum)
          : "v"(rows[at / dot_vectors]), "v"(columns[at % dot_vectors]));
      tile[at] = sum;
    }
  } while (--steps > 0);
  SONDE_UNROLLED for (unsigned at = 1; at < dot_rows * dot_vectors; ++at) tile[0] += tile[at];
  store(sums, tile[0]);
}

}  // namespace

KernelSet avx512_bf16_set() {
  static constexpr TileKernel tiles[] = {
      {DataType::bf16, false, dot_rows, 16 * dot_vectors, 1, multiply_bf16_pairs}};
  return {"avx512_bf16", {}, tiles};
}

KernelSet amx_bf16_set() {
  static constexpr TileKernel tiles[] = {
      amx_kernel<AmxTiles<DataType::bf16>, float>(DataType::bf16)};
  return {"amx_bf16", {}, tiles};
}

KernelSet amx_int8_set() {
  static constexpr TileKernel tiles[] = {
      amx_kernel<AmxTiles<DataType::i8>, std::uint32_t>(DataType::i8)};
  return {"amx_int8", {}, tiles};
}

}  // namespace sonde::cpu

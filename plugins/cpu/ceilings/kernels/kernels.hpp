// The inner loops of the workloads in sonde/workloads.hpp, as tables of plain functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <sonde/data_type.hpp>
#include <span>
#include <string_view>

namespace sonde::cpu {

// Which workload. multiply_add is fma_chain or mad_ring, as the type says.
enum class Chain : std::uint8_t { multiply_add, dot, divide, root, quotient, aes, crc };

// Chains on one vector of lanes.
struct ChainKernel {
  DataType type;
  unsigned vector_bytes;
  unsigned chains;
  // `start` is a vector for each chain, then the lanes' constants: for AES, a vector for each
  // round key. `end` takes the chains. The steps are a multiple of 4.
  void (*advance)(const std::byte* start, std::byte* end, std::uint64_t steps);
  Chain kind = Chain::multiply_add;
};

inline constexpr unsigned tile_sums = 16;

// tile_product. The operands are measured in words of four bytes, whose elements run along K.
struct TileKernel {
  DataType type;
  bool matrix_unit;
  unsigned m, n, k_words;
  // `a` is m by k_words and `b` is k_words by n. Gives tile_sums partial sums: f64, f32 or i32.
  void (*multiply)(const std::uint32_t* a, const std::uint32_t* b, std::byte* sums,
                   std::uint64_t steps);
  bool b_like_a = false;  // Whether `b` is n by k_words instead.
  bool mixed = false;     // Whether it is for f16 factors with f32 sums, on the vector units.
};

// Counts and positions are multiples of this many words.
inline constexpr std::uint64_t memory_block_words = 128;

struct MemoryKernels {
  using Word = std::uint32_t;
  Word (*sum)(const Word* in, std::uint64_t count, Word passes);
  // These three bypass the caches: by instruction on x86, and on Arm once the core sees a stream.
  void (*write)(Word* out, std::uint64_t count, Word first, Word step);
  void (*copy)(Word* out, const Word* in, std::uint64_t count, Word added);
  void (*triad)(float* out, const float* a, const float* b, std::uint64_t count, float factor);
  // Fills the 64 bytes at `line` with copies of `link`. Not fenced.
  void (*link)(std::byte* line, const std::byte* link);
  // Passes 1 to `passes` of stream_write and stream_copy, in the caches. `first` is pass 1's.
  void (*write_cached)(Word* out, std::uint64_t count, Word first, Word step, Word passes);
  void (*copy_cached)(Word* out, const Word* in, std::uint64_t count, Word passes);
};

// What one instruction set adds to those before it.
struct KernelSet {
  std::string_view name;
  std::span<const ChainKernel> chains = {};
  std::span<const TileKernel> tiles = {};
  const MemoryKernels* memory = nullptr;
};

}  // namespace sonde::cpu

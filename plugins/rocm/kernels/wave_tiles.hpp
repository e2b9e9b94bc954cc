// The geometry of the matrix kernels, which they share with the code that launches them.
#ifndef SONDE_ROCM_WAVE_TILES_HPP  // hipRTC gets it spliced in, where a pragma would not do.
#define SONDE_ROCM_WAVE_TILES_HPP

namespace sonde::rocm::tiles {

inline constexpr unsigned block_threads = 256;

// Every instruction used multiplies 16 rows of A by 16 rows of B. A wave holds several fragments
// of each, and adds all their products to its tile `steps` times in an iteration.
inline constexpr unsigned fragment_rows = 16;
inline constexpr unsigned a_fragments = 2;
inline constexpr unsigned b_fragments = 4;
inline constexpr unsigned steps = 128;

// A sparse instruction's index: for each four columns of A, the two that are kept, in two bits
// each.
inline constexpr short even_columns = static_cast<short>(0b10'00 * 0x1111);

}  // namespace sonde::rocm::tiles

#endif

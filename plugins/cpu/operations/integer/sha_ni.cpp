// SHA-256 on the processor's own instructions. Each round waits for the last, so two messages go
// through together.
#include "kernels.hpp"
#include "lanes/elements.hpp"

namespace sonde::cpu::integer {
namespace sha_ni {

#include "crypto/sha256.h"

// The instructions' order of the working variables, from the highest lane down.
struct Working {
  __m128i abef;
  __m128i cdgh;
};

SK_FN __m128i big_endian(__m128i words) {
  return _mm_shuffle_epi8(words, _mm_set_epi32(0x0C0D0E0F, 0x08090A0B, 0x04050607, 0x00010203));
}

SK_FN __m128i four_at(const void* words, u64 number) {
  return _mm_loadu_si128(static_cast<const __m128i*>(words) + number);
}

// Rounds 4 * i to 4 * i + 3. `w` holds the last 16 words of the schedule.
SK_FN void four_rounds(Working& state, __m128i* w, const std::byte* block, u64 i) {
  if (i < 4) {
    w[i] = big_endian(four_at(block, i));
  } else {
    const __m128i early = _mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]);
    const __m128i back7 = _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4);
    w[i % 4] = _mm_sha256msg2_epu32(_mm_add_epi32(early, back7), w[(i + 3) % 4]);
  }
  const __m128i keyed = _mm_add_epi32(w[i % 4], four_at(sha256_constants, i));
  state.cdgh = _mm_sha256rnds2_epu32(state.cdgh, state.abef, keyed);
  state.abef = _mm_sha256rnds2_epu32(state.abef, state.cdgh, _mm_shuffle_epi32(keyed, 0x0E));
}

// A block of each message, `stride` bytes apart.
template <u64 ways>
SK_FN void absorb(Working* states, const std::byte* from, u64 stride) {
  Working working[ways];
  __m128i w[ways][4];
  SK_UNROLL for (u64 way = 0; way < ways; ++way) working[way] = states[way];
  SK_UNROLL for (u64 i = 0; i < 16; ++i) {
    SK_UNROLL for (u64 way = 0; way < ways; ++way) {
      four_rounds(working[way], w[way], from + way * stride, i);
    }
  }
  SK_UNROLL for (u64 way = 0; way < ways; ++way) {
    states[way].abef = _mm_add_epi32(states[way].abef, working[way].abef);
    states[way].cdgh = _mm_add_epi32(states[way].cdgh, working[way].cdgh);
  }
}

template <u64 ways>
static void hash_together(const std::byte* messages, u64 bytes, u64 count, std::byte* digests) {
  const u64 whole = bytes / 64 * 64;
  const u64 rest = bytes - whole;
  // The padding is the same for every message.
  const u64 tail_bytes = rest < 56 ? 64 : 128;
  const u64 bits = __builtin_bswap64(8 * bytes);
  std::byte tails[ways][128]{};
  for (std::byte* tail : tails) {
    tail[rest] = std::byte{0x80};
    __builtin_memcpy(tail + tail_bytes - 8, &bits, 8);
  }
  const u32* h = sha256_initial;
  const Working initial{__m128i(Word{h[5], h[4], h[1], h[0]}),
                        __m128i(Word{h[7], h[6], h[3], h[2]})};

  for (; count >= ways; count -= ways, messages += ways * bytes, digests += ways * 32) {
    Working states[ways];
    SK_UNROLL for (u64 way = 0; way < ways; ++way) {
      states[way] = initial;
      if (rest > 0) __builtin_memcpy(tails[way], messages + way * bytes + whole, rest);
    }
    for (u64 done = 0; done < whole + tail_bytes; done += 64) {
      absorb<ways>(states, done < whole ? messages + done : tails[0] + (done - whole),
                   done < whole ? bytes : sizeof tails[0]);
    }
    SK_UNROLL for (u64 way = 0; way < ways; ++way) {
      const Word abef = Word(big_endian(states[way].abef));
      const Word cdgh = Word(big_endian(states[way].cdgh));
      const Word digest[2]{__builtin_shufflevector(abef, cdgh, 3, 2, 7, 6),
                           __builtin_shufflevector(abef, cdgh, 1, 0, 5, 4)};
      __builtin_memcpy(digests + way * 32, digest, 32);
    }
  }
}

}  // namespace sha_ni

void sha_ni_digests(const std::byte* messages, std::uint64_t bytes, std::uint64_t count,
                    std::byte* digests) {
  const std::uint64_t paired = count / 2 * 2;
  if (paired > 0) sha_ni::hash_together<2>(messages, bytes, paired, digests);
  if (paired < count)
    sha_ni::hash_together<1>(messages + paired * bytes, bytes, 1, digests + paired * 32);
}

}  // namespace sonde::cpu::integer

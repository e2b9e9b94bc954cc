// Bandwidth ceilings.
#include <sonde/workloads.hpp>

#include "ceilings/benches.hpp"

namespace sonde::cpu {
namespace {

// With one copy, each pass sweeps the whole input, so nothing is met again while it is cached.
// With several, a reader makes all its passes at once, over a column that stays in its cache.
class ReadBench : public CeilingBench {
 public:
  ReadBench(const Site& site, const Case& wanted, const MemoryKernels& kernels)
      : CeilingBench(site, wanted), kernels_(kernels), input_(filled_input(0)) {}

  double run(std::uint32_t iterations) override {
    std::ranges::fill(output_.bytes(), std::byte{});
    return team_.time([&] {
      if (wanted_.shape[0] > 1) return sweep(iterations);
      for (std::uint32_t pass = 0; pass < iterations; ++pass) sweep(1);
    });
  }

 private:
  void sweep(std::uint32_t passes) {
    const std::uint64_t copies = wanted_.shape[0];
    const std::uint64_t columns = wanted_.shape[1];
    const std::uint64_t words = wanted_.shape[3];
    team_.for_chunks(copies * columns, 1, [&](std::uint64_t chunk, std::uint64_t, unsigned) {
      const std::uint64_t column = chunk / copies;
      output_.as<std::uint32_t>()[chunk % copies * columns + column] +=
          kernels_.sum(input_.as<std::uint32_t>() + column * words, words, passes);
    });
  }

  const MemoryKernels& kernels_;
  Buffer input_;
};

class StreamBench : public CeilingBench {
 public:
  StreamBench(const Site& site, const Case& wanted, const MemoryKernels& kernels)
      : CeilingBench(site, wanted), kernels_(kernels) {
    while (inputs_.size() < layout_.inputs.size()) inputs_.push_back(filled_input(inputs_.size()));
  }

  double run(std::uint32_t iterations) override {
    constexpr std::uint64_t chunk_words = 1024 * memory_block_words;
    return team_.time([&] {
      for (std::uint32_t done = 0; done < iterations; ++done) {
        team_.for_chunks(wanted_.shape[0], chunk_words,
                         [&](std::uint64_t begin, std::uint64_t end, unsigned) {
                           stream(begin, end - begin, done + 1);
                         });
      }
    });
  }

 private:
  void stream(std::uint64_t first, std::uint64_t count, std::uint32_t pass) const {
    std::uint32_t* out = output_.as<std::uint32_t>() + first;
    if (inputs_.empty()) {
      const auto start = static_cast<std::uint32_t>(first + wanted_.seed + pass);
      kernels_.write(out, count, start * stream_multiplier, stream_multiplier);
    } else if (inputs_.size() == 1) {
      kernels_.copy(out, inputs_[0].as<std::uint32_t>() + first, count, pass);
    } else {
      kernels_.triad(output_.as<float>() + first, inputs_[0].as<float>() + first,
                     inputs_[1].as<float>() + first, count, static_cast<float>(pass));
    }
  }

  const MemoryKernels& kernels_;
  std::vector<Buffer> inputs_;
};

class CachedStreamBench : public CeilingBench {
 public:
  CachedStreamBench(const Site& site, const Case& wanted, const MemoryKernels& kernels,
                    std::uint64_t piece_words)
      : CeilingBench(site, wanted),
        kernels_(kernels),
        piece_words_(piece_words),
        input_(layout_.inputs.empty() ? Buffer() : filled_input(0)) {}

  double run(std::uint32_t iterations) override {
    const auto stream = [&](std::uint64_t begin, std::uint64_t end, unsigned) {
      std::uint32_t* out = output_.as<std::uint32_t>() + begin;
      if (layout_.inputs.empty()) {
        const auto start = static_cast<std::uint32_t>(begin + wanted_.seed + 1);
        kernels_.write_cached(out, end - begin, start * stream_multiplier, stream_multiplier,
                              iterations);
      } else {
        kernels_.copy_cached(out, input_.as<std::uint32_t>() + begin, end - begin, iterations);
      }
    };
    return team_.time([&] { team_.for_chunks(wanted_.shape[0], piece_words_, stream); });
  }

 private:
  const MemoryKernels& kernels_;
  std::uint64_t piece_words_;
  Buffer input_;
};

}  // namespace

BenchPointer open_read(const Site& site, const Case& wanted, const MemoryKernels& kernels) {
  return std::make_unique<ReadBench>(site, wanted, kernels);
}

BenchPointer open_stream(const Site& site, const Case& wanted, const MemoryKernels& kernels) {
  return std::make_unique<StreamBench>(site, wanted, kernels);
}

BenchPointer open_cached_stream(const Site& site, const Case& wanted, const MemoryKernels& kernels,
                                std::uint64_t piece_words) {
  return std::make_unique<CachedStreamBench>(site, wanted, kernels, piece_words);
}

}  // namespace sonde::cpu

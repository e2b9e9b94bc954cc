// Chooses a kernel, a shape and the threads for each ceiling.
#include <algorithm>
#include <bit>
#include <deque>
#include <functional>

#include "ceilings/benches.hpp"
#include "ceilings/kernels/sets.hpp"

namespace sonde::cpu {
namespace {

constexpr std::uint64_t kibibyte = 1 << 10;
constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t groups_per_thread = 64;
constexpr std::uint64_t steps_per_iteration = 32;

// The threads that a case runs on.
struct Crew {
  std::string suffix;  // Of the ceiling's name, and the implementation's.
  std::vector<Cpu> cpus;
  std::unique_ptr<Team> team = {};  // Started when first needed.
};

// The least of a cache level that any of these CPUs has to itself.
std::uint64_t cache_share(std::span<const Cpu> cpus, std::size_t level) {
  std::uint64_t least = UINT64_MAX;
  for (const Cpu& cpu : cpus) {
    const Cache& cache = cpu.caches[level];
    const auto shares = [&](const Cpu& other) {
      return other.caches[level].instance == cache.instance;
    };
    least = std::min<std::uint64_t>(least, cache.bytes / std::ranges::count_if(cpus, shares));
  }
  return least;
}

// `columns` stretches of `bytes` that stay cached, read in enough pieces to even out the cores.
Shape resident_shape(std::uint64_t threads, std::uint64_t columns, std::uint64_t bytes) {
  const std::uint64_t pieces = std::clamp<std::uint64_t>(32 * mebibyte / bytes, 2, 32);
  return {pieces * threads / columns, columns, 1,
          bytes / 4 / memory_block_words * memory_block_words, 1};
}

Shape sweep_shape(std::uint64_t bytes) {
  constexpr std::uint64_t column_bytes = 256 * kibibyte;
  return {1, bytes / column_bytes, 1, column_bytes / 4, 1};
}

class Ceilings : public Family {
 public:
  explicit Ceilings(Context& context)
      : context_(context),
        sets_(kernel_sets(context.isa)),
        memory_set_(*std::ranges::find_if(
            sets_, [](const KernelSet& set) { return set.memory != nullptr; })),
        all_(crews_.emplace_back(Crew{"", context.team.cpus()})),
        one_(crews_.emplace_back(Crew{".single_thread", {all_.cpus.front()}})) {
    add_compute(all_, 0);
    add_caches();
    add_memory();
    add(SONDE_CEILING_LAUNCH, {"launch", DataType::u32, {1}, "threads"}, all_, 0, open_launch);
    add_parts();
    add_curves();
  }

  std::vector<plugin::Offer> offers() override {
    std::vector<plugin::Offer> all;
    all.reserve(rows_.size());
    for (const Row& row : rows_) all.push_back(row.offer);
    return all;
  }

  BenchPointer open(const Case& wanted) override {
    for (const auto& [offer, crew, make] : rows_) {
      const Case& what = offer.what;
      if (what.operation == wanted.operation && what.type == wanted.type &&
          what.shape == wanted.shape && what.implementation == wanted.implementation) {
        return make({context_, team_of(*crew)}, wanted);
      }
    }
    throw PluginError(SONDE_UNSUPPORTED,
                      "the CPU runs " + wanted.operation + " only in the shapes that it lists");
  }

 private:
  using Open = std::function<BenchPointer(const Site&, const Case&)>;
  struct Row {
    plugin::Offer offer;
    Crew* crew;
    Open open;
  };

  Team& team_of(Crew& crew) {
    if (&crew == &all_) return context_.team;
    if (!crew.team) crew.team = std::make_unique<Team>(crew.cpus);
    return *crew.team;
  }

  // The first kernel for a ceiling is the fastest, and the only one offered.
  void add(std::string ceiling, Case what, Crew& crew, std::uint32_t flags, Open open) {
    if (what.operation != "chase") {
      ceiling += crew.suffix;
      what.implementation += crew.suffix;
    }
    if (std::ranges::any_of(rows_, [&](const Row& row) { return row.offer.ceiling == ceiling; }))
      return;
    rows_.push_back({{std::move(ceiling), std::move(what), flags}, &crew, std::move(open)});
  }

  void add_compute(Crew& crew, std::uint32_t flags) {
    const std::uint64_t groups = groups_per_thread * crew.cpus.size();
    for (const KernelSet& set : sets_) {
      const std::string name(set.name);
      for (const ChainKernel& kernel : set.chains) {
        const DataType type = kernel.type;
        const bool dot = bytes_of(type) == 1;
        const char* ring = dot ? "dot_ring" : "mad_ring";
        const std::uint64_t lanes = groups * kernel.vector_bytes / lane_bytes(type);
        add(SONDE_CEILING_COMPUTE + std::string(name_of(dot ? DataType::i8 : type)),
            {is_float(type) ? "fma_chain" : ring,
             type,
             {lanes, kernel.chains, steps_per_iteration},
             name},
            crew, type == DataType::i16 ? std::uint32_t{SONDE_CASE_FULL} : flags,
            [&kernel](const Site& site, const Case& wanted) {
              return open_chains(site, wanted, kernel);
            });
      }
      for (const TileKernel& tile : set.tiles) {
        const std::uint64_t k = tile.k_words * 4 / bytes_of(tile.type);
        // tile_product has no f32. Its tf32 operands are f32 values, which vectors take as such.
        const bool single = tile.type == DataType::tf32 && !tile.matrix_unit;
        add((tile.matrix_unit ? SONDE_CEILING_MATRIX : SONDE_CEILING_COMPUTE) +
                std::string(name_of(single ? DataType::f32 : tile.type)),
            {"tile_product", tile.type, {groups, 1, tile.m, tile.n, k, steps_per_iteration}, name},
            crew, flags, [&tile](const Site& site, const Case& wanted) {
              return open_tiles(site, wanted, tile);
            });
      }
    }
  }

  template <auto OpenWith>
  void add_traffic(std::string ceiling, Case what, Crew& crew, std::uint32_t flags) {
    if (what.implementation.empty()) what.implementation = memory_set_.name;
    add(std::move(ceiling), std::move(what), crew, flags,
        [kernels = memory_set_.memory](const Site& site, const Case& wanted) {
          return OpenWith(site, wanted, *kernels);
        });
  }

  void add_read(std::string ceiling, Shape shape, Crew& crew, std::uint32_t flags) {
    if (shape[1] * shape[3] * 4 > largest_buffer(1)) return;
    add_traffic<open_read>(std::move(ceiling), {"read_sum", DataType::u32, std::move(shape)}, crew,
                           flags);
  }

  // An odd number of hops, so that few runs end where they began.
  void add_chase(std::string ceiling, std::uint64_t bytes, std::uint32_t flags) {
    if (bytes > largest_buffer(1)) return;
    // Out of the caches, a line's neighbour is left empty: a miss may fetch both.
    const std::uint64_t stride =
        bytes > context_.caches.l2_bytes + context_.caches.l3_bytes ? 128 : 64;
    add_traffic<open_chase>(
        std::move(ceiling),
        {"chase", DataType::u32, {std::bit_floor(bytes / stride), stride, 63}, "scalar"}, one_,
        flags);
  }

  void add_caches() {
    const std::uint64_t threads = all_.cpus.size();
    std::uint64_t nearer = 0;
    for (std::size_t level = 0; level < 3; ++level) {
      const std::uint64_t whole = all_.cpus.front().caches[level].bytes;
      if (whole < 8 * kibibyte || whole < 4 * nearer) continue;
      const std::string name = SONDE_CEILING_CACHE "l" + std::to_string(level + 1);
      // Well within this level, and well beyond the one before.
      const std::uint64_t bytes = nearer == 0 ? whole / 2 : std::min(whole / 2, 8 * nearer);
      const std::uint64_t own = std::min(bytes, cache_share(all_.cpus, level) / 2);
      // Where a thread's own part would fit the level before, all read the same data.
      const bool apart = own >= std::max(2 * nearer, kibibyte);
      add_read(name + ".read",
               apart ? resident_shape(threads, threads, own) : resident_shape(threads, 1, bytes),
               all_, 0);
      add_chase(name + ".latency", bytes, 0);
      nearer = whole;
    }
  }

  // When a case has `buffers` of them. The rest of the memory is for its small ones.
  std::uint64_t largest_buffer(std::uint64_t buffers) const {
    return std::max<std::uint64_t>(context_.memory_bytes / buffers / 64 * 63 / mebibyte, 1) *
           mebibyte;
  }

  // What must be read to dwarf the caches, even if their size is unknown.
  std::uint64_t beyond_caches() const {
    const std::uint64_t caches = context_.caches.last_total_bytes;
    if (caches == 0) return 512 * mebibyte;
    // A small last cache keeps a tenth or more of a buffer four times its size.
    return std::max(256 * mebibyte,
                    (4 * caches + 2 * mebibyte - 1) / (2 * mebibyte) * 2 * mebibyte);
  }

  std::uint32_t cached_if_under(std::uint64_t bytes) const {
    const std::uint64_t caches = context_.caches.last_total_bytes;
    return bytes < (caches != 0 ? 4 * caches : beyond_caches()) ? SONDE_CASE_CACHED : 0;
  }

  std::uint64_t swept_bytes() const { return std::min(beyond_caches(), largest_buffer(1)); }

  // One thread has only its own caches, and a larger buffer would measure address translation.
  std::uint64_t chased_bytes() const {
    const std::uint64_t own = context_.caches.l2_bytes + context_.caches.l3_bytes;
    return std::bit_floor(std::min(std::max(256 * mebibyte, 8 * own), largest_buffer(1)));
  }

  void add_memory() {
    add_read(SONDE_CEILING_MEMORY_READ, sweep_shape(swept_bytes()), all_,
             cached_if_under(swept_bytes()));
    // Outputs bypass the caches, so it is the inputs together that must dwarf them.
    const auto add_stream = [&](const char* ceiling, const char* operation, DataType type,
                                std::uint64_t inputs) {
      const std::uint64_t sharing = std::max<std::uint64_t>(inputs, 1);
      const std::uint64_t bytes = std::min(beyond_caches() / sharing, largest_buffer(inputs + 1));
      add_traffic<open_stream>(ceiling, {operation, type, {bytes / 4}}, all_,
                               cached_if_under(bytes * sharing));
    };
    add_stream(SONDE_CEILING_MEMORY_WRITE, "stream_write", DataType::u32, 0);
    add_stream(SONDE_CEILING_MEMORY_COPY, "stream_copy", DataType::u32, 1);
    add_stream(SONDE_CEILING_MEMORY_TRIAD, "stream_triad", DataType::f32, 2);
    const std::uint64_t own = context_.caches.l2_bytes + context_.caches.l3_bytes;
    const bool cached = chased_bytes() < (own != 0 ? 4 * own : 256 * mebibyte);
    add_chase(SONDE_CEILING_MEMORY_LATENCY, chased_bytes(), cached ? SONDE_CASE_CACHED : 0);
  }

  void add_parts() {
    const std::size_t kinds = context_.topology.kinds.size();
    for (unsigned kind = 0; kinds > 1 && kind < kinds; ++kind) {
      Crew crew{".kind" + std::to_string(kind), all_.cpus};
      std::erase_if(crew.cpus, [kind](const Cpu& cpu) { return cpu.kind != kind; });
      if (!crew.cpus.empty()) crews_.push_back(std::move(crew));
    }
    for (Crew& crew : crews_) {
      if (&crew == &all_) continue;
      add_compute(crew, SONDE_CASE_FULL);
      add_read(SONDE_CEILING_MEMORY_READ, sweep_shape(swept_bytes()), crew,
               SONDE_CASE_FULL | cached_if_under(swept_bytes()));
    }
  }

  // A point's size is that of all the threads' data together.
  void add_curves() {
    const std::uint64_t threads = all_.cpus.size();
    for (std::uint64_t bytes = 16 * kibibyte; bytes <= std::max(swept_bytes(), chased_bytes());
         bytes *= 2) {
      const std::string point = "@" + std::to_string(bytes);
      const std::uint64_t each = bytes / threads;
      if (each >= 4 * kibibyte) {
        add_read(SONDE_CEILING_MEMORY_READ + point,
                 each > 4 * mebibyte ? sweep_shape(bytes) : resident_shape(threads, threads, each),
                 all_, SONDE_CASE_FULL);
      }
      if (bytes <= chased_bytes())
        add_chase(SONDE_CEILING_MEMORY_LATENCY + point, bytes, SONDE_CASE_FULL);
    }
  }

  Context& context_;
  std::vector<KernelSet> sets_;
  const KernelSet& memory_set_;
  std::deque<Crew> crews_;
  Crew& all_;
  Crew& one_;
  std::vector<Row> rows_;
};

}  // namespace

std::unique_ptr<Family> ceilings_family(Context& context) {
  return std::make_unique<Ceilings>(context);
}

}  // namespace sonde::cpu

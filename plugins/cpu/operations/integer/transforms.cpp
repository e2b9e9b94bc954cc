#include <cstring>
#include <sonde/fields.hpp>

#include "operations/integer/benches.hpp"
#include "operations/integer/passes.hpp"

namespace sonde::cpu::integer {
namespace {

// With enough bundles each thread takes whole ones, which stay in its cache. With fewer, the team
// shares every pass of each.
class BundleBench : public OperationBench {
 protected:
  // A worker needs `rooms` buffers of a bundle's size. There are `directions` sets of tables.
  BundleBench(Context& context, const Case& wanted, const Kernels& kernels, const Bundle& bundle,
              unsigned rooms, unsigned directions)
      : OperationBench(
            context, wanted,
            {.scratch_bytes = workers_for(context, wanted, bundle) * rooms * pitch(bundle) +
                              directions * Passes::table_bytes(bundle)}),
        bundle_(bundle),
        field_(wanted.type == DataType::babybear ? kernels.babybear : kernels.goldilocks),
        rooms_(rooms),
        workers_(workers_for(context, wanted, bundle)),
        scratch_(context.arena.allocate(workers_ * rooms * pitch(bundle))) {}

  // `first` is the bundle's first polynomial.
  virtual void work_on(const BufferSet& set, std::uint64_t first, unsigned worker) = 0;

  std::byte* room(unsigned worker, unsigned number) const {
    return scratch_.data() + (worker * rooms_ + number) * pitch(bundle_);
  }

  // Covers [0, count) with job(begin, end), on the threads that share this bundle.
  template <class Job>
  void share(std::uint64_t count, std::uint64_t grain, const Job& job) const {
    if (workers_ > 1) return job(0, count);
    team().for_chunks(count, grain, [&](auto begin, auto end, unsigned) { job(begin, end); });
  }

  // The three buffers are all different.
  void transform(const Passes& passes, const std::byte* from, std::byte* to, std::byte* spare) {
    std::size_t left = passes.list().size();
    for (const TransformPass& pass : passes.list()) {
      std::byte* next = left-- % 2 == 1 ? to : spare;
      share(pass.columns, element_grain / 16, [&](std::uint64_t begin, std::uint64_t end) {
        field_.pass(pass, from, next, begin, end);
      });
      from = next;
    }
  }

  // Makes a bundle of the polynomials from `first` on, with zeros after their `length`.
  void gather(const std::byte* batch, std::uint64_t length, std::uint64_t first, std::byte* to) {
    const std::uint64_t size = bytes_of(bundle_.type);
    const std::uint64_t used = bundle_.members > 1 ? 0 : length;
    share(bundle_.bytes() - used * size, element_grain * size,
          [&](auto begin, auto end) { std::memset(to + used * size + begin, 0, end - begin); });
    for (std::uint64_t member = 0; member < members_from(first); ++member) {
      copy(batch + (first + member) * length * size, 1, to + member * size, bundle_.members,
           length);
    }
  }

  void scatter(const std::byte* from, std::uint64_t length, std::uint64_t first, std::byte* batch) {
    const std::uint64_t size = bytes_of(bundle_.type);
    for (std::uint64_t member = 0; member < members_from(first); ++member) {
      copy(from + member * size, bundle_.members, batch + (first + member) * length * size, 1,
           length);
    }
  }

  static constexpr std::uint64_t element_grain = 8192;

  Bundle bundle_;
  FieldKernels field_;

 private:
  // Not a power of two, so that the rooms' rows fall in different cache sets.
  static std::uint64_t pitch(const Bundle& bundle) { return bundle.bytes() + 9 * 128; }

  static unsigned workers_for(const Context& context, const Case& wanted, const Bundle& bundle) {
    const bool enough = wanted.shape[0] >= context.team.size() * bundle.members;
    return enough || bundle.elements() <= element_grain ? context.team.size() : 1;
  }

  std::uint64_t members_from(std::uint64_t first) const {
    return std::min(bundle_.members, wanted().shape[0] - first);
  }

  void copy(const std::byte* from, std::uint64_t from_step, std::byte* to, std::uint64_t to_step,
            std::uint64_t count) const {
    const std::uint64_t size = bytes_of(bundle_.type);
    if (from_step == to_step) {
      return share(count * size, element_grain * size, [&](auto begin, auto end) {
        std::memcpy(to + begin, from + begin, end - begin);
      });
    }
    const auto copy_each = [&](auto element) {
      for (std::uint64_t i = 0; i < count; ++i)
        std::memcpy(to + i * to_step * size, from + i * from_step * size, sizeof element);
    };
    size == 4 ? copy_each(std::uint32_t{}) : copy_each(std::uint64_t{});
  }

  void step(const BufferSet& set) final {
    const auto work = [&](std::uint64_t begin, std::uint64_t end, unsigned worker) {
      for (std::uint64_t first = begin; first < end; first += bundle_.members)
        work_on(set, first, worker);
    };
    if (workers_ == 1) return work(0, wanted().shape[0], 0);
    team().for_chunks(wanted().shape[0], std::max<std::uint64_t>(element_grain / bundle_.points, 1),
                      work);
  }

  unsigned rooms_;
  unsigned workers_;
  Buffer scratch_;
};

class TransformBench : public BundleBench {
 public:
  TransformBench(Context& context, const Case& wanted, const Kernels& kernels, const Bundle& bundle,
                 bool inverse)
      : BundleBench(context, wanted, kernels, bundle, bundle.members > 1 ? 3 : 1, 1),
        passes_(context, bundle, inverse,
                inverse ? PrimeField(wanted.type).inverse(bundle.points) : 1) {}

 private:
  void work_on(const BufferSet& set, std::uint64_t first, unsigned worker) override {
    if (bundle_.members == 1) {
      const std::uint64_t offset = first * bundle_.bytes();
      return transform(passes_, set.in<std::byte>(0) + offset, set.out<std::byte>() + offset,
                       room(worker, 0));
    }
    gather(set.in<std::byte>(0), bundle_.points, first, room(worker, 1));
    transform(passes_, room(worker, 1), room(worker, 2), room(worker, 0));
    scatter(room(worker, 2), bundle_.points, first, set.out<std::byte>());
  }

  Passes passes_;
};

class ProductBench : public BundleBench {
 public:
  ProductBench(Context& context, const Case& wanted, const Kernels& kernels, const Bundle& bundle)
      : BundleBench(context, wanted, kernels, bundle, 4, 2),
        forward_(context, bundle, false, 1),
        inverse_(context, bundle, true, product_scale(wanted.type, bundle.points)) {}

 private:
  void work_on(const BufferSet& set, std::uint64_t first, unsigned worker) override {
    const std::uint64_t length = wanted().shape[1];
    std::byte* coefficients = room(worker, 2);
    std::byte* spare = room(worker, 3);
    for (const unsigned factor : {0, 1}) {
      gather(set.in<std::byte>(factor), length, first, coefficients);
      transform(forward_, coefficients, room(worker, factor), spare);
    }
    share(bundle_.elements(), element_grain, [&](std::uint64_t begin, std::uint64_t end) {
      field_.multiply(room(worker, 0), room(worker, 1), begin, end);
    });
    transform(inverse_, room(worker, 1), coefficients, spare);
    scatter(coefficients, 2 * length - 1, first, set.out<std::byte>());
  }

  Passes forward_;
  Passes inverse_;
};

}  // namespace

std::unique_ptr<plugin::Bench> open_transform(Context& context, const Case& wanted,
                                              const Kernels& kernels) {
  return std::make_unique<TransformBench>(context, wanted, kernels,
                                          Bundle(wanted.type, wanted.shape[1], kernels),
                                          wanted.operation == "intt");
}

std::unique_ptr<plugin::Bench> open_poly_mul(Context& context, const Case& wanted,
                                             const Kernels& kernels) {
  return std::make_unique<ProductBench>(
      context, wanted, kernels, Bundle(wanted.type, product_points(wanted.shape[1]), kernels));
}

}  // namespace sonde::cpu::integer

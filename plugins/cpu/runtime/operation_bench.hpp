// The base of a bench for an operation in the catalogue: all but the arithmetic.
#pragma once

#include <sonde/plugin.hpp>
#include <vector>

#include "runtime/context.hpp"

namespace sonde::cpu {

// One copy of an operation's buffers.
struct BufferSet {
  std::vector<Buffer> inputs;
  Buffer output;

  template <class Element>
  const Element* in(std::size_t buffer) const {
    return inputs[buffer].as<const Element>();
  }
  template <class Element>
  Element* out() const {
    return output.as<Element>();
  }
};

// Stores a plain input, in parallel.
void fill_input(Team& team, const Input& input, DataType type, std::span<std::byte> to);
// Copies a range of an output. Throws if it is not all within it.
void read_range(std::span<const std::byte> output, std::uint64_t offset, std::span<std::byte> to);

class OperationBench : public plugin::Bench {
 public:
  struct Options {
    // Kept out of the budget, for what the derived class allocates: from Context::arena, or a
    // library on its behalf.
    std::uint64_t scratch_bytes = 0;
    // False if `step` runs on a library's threads, which must not inherit a pinned caller.
    bool uses_team = true;
  };

  void write(std::uint32_t buffer, std::span<const std::byte> data) override;
  double run(std::uint32_t iterations) override;
  void read(std::uint64_t offset, std::span<std::byte> to) override;

 protected:
  // Allocates as many sets as rotation_sets asks for, and fills their plain inputs.
  OperationBench(Context& context, const Case& wanted, Options options);
  OperationBench(Context& context, const Case& wanted) : OperationBench(context, wanted, {}) {}

  // Untimed, before the first step: the written inputs have arrived.
  virtual void prepare() {}
  // One iteration. It leaves the inputs as they were.
  virtual void step(const BufferSet& set) = 0;

  Context& context() const { return context_; }
  Team& team() const { return context_.team; }
  const Case& wanted() const { return wanted_; }
  const Layout& layout() const { return layout_; }
  const std::vector<BufferSet>& sets() const { return sets_; }

 private:
  Context& context_;
  Case wanted_;
  Layout layout_;
  bool uses_team_;
  bool prepared_ = false;
  std::vector<BufferSet> sets_;
  std::size_t current_ = 0;
};

}  // namespace sonde::cpu

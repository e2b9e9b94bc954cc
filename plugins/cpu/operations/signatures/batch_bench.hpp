#pragma once

#include <cstdint>
#include <sonde/schemes.hpp>

#include "runtime/operation_bench.hpp"

namespace sonde::cpu {

// A batch whose items are each one call of a library. They take microseconds and differ in length,
// so threads take them one at a time.
class BatchBench : public OperationBench {
 protected:
  using OperationBench::OperationBench;

  class Item {
   public:
    Item(const BufferSet& set, std::uint64_t index) : set_(set), index_(index) {}

    // Its own entry in an input or the output, given the size of each.
    const unsigned char* in(std::size_t buffer, std::size_t size) const {
      return set_.in<unsigned char>(buffer) + index_ * size;
    }
    unsigned char* out(std::size_t size) const { return set_.out<unsigned char>() + index_ * size; }
    const unsigned char* message() const { return in(1, message_bytes); }
    void set_verdict(bool valid) const { set_.out<std::uint32_t>()[index_] = valid ? 1 : 0; }

   private:
    const BufferSet& set_;
    std::uint64_t index_;
  };

  virtual void process(const Item& item, unsigned thread) = 0;

 private:
  void step(const BufferSet& set) final {
    team().for_chunks(wanted().shape[0], 1,
                      [&](std::uint64_t index, std::uint64_t, unsigned thread) {
                        process({set, index}, thread);
                      });
  }
};

}  // namespace sonde::cpu

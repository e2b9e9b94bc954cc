// Reads an AMDGPU code object, as LLVM's AMDGPU user guide lays it out.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sonde::fake {

struct KernelCode {
  // Of each argument but the hidden ones.
  std::vector<std::pair<std::int64_t, std::int64_t>> offsets_and_sizes;
  std::int64_t most_threads = 0;
  // From its descriptor.
  std::uint32_t shared_bytes = 0;
  bool is_wave32 = false;
};

struct CodeObject {
  int version = 0;
  std::uint32_t flags = 0;
  std::string target;  // In the metadata.
  std::vector<std::string> undefined_symbols;
  std::map<std::string, KernelCode> kernels;
};

// Throws if it is not one, or its parts disagree.
CodeObject read_code_object(const char* file);

}  // namespace sonde::fake

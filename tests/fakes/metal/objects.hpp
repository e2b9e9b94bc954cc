// The objects that more than one part of the fake knows.
#pragma once

#include <array>
#include <sonde/kit/host.hpp>

#include "runtime.hpp"

namespace fake_metal {

struct MTLSize {
  NSUInteger width, height, depth;
};

struct MTLOrigin {
  NSUInteger x, y, z;
};

struct Text : State {
  explicit Text(std::string given) : text(std::move(given)) {}
  std::string text;
};

struct List : State {
  std::vector<Held> items;
};

// These two are autoreleased.
Id string_from(const std::string& text);
Id error_from(NSInteger code, const std::string& description);

struct Device : State {
  Section said;
  std::uint64_t registry_id = 0;
  std::uint64_t allocated = 0;

  bool supports(NSInteger family) const;
  bool has_fault(const char* name) const { return said.text("fault") == name; }
};
inline constexpr std::uint64_t first_registry_id = 0x100000400;

// What a device has made, which keeps it alive.
struct Resource : State {
  explicit Resource(Id maker) : owner(retain(maker)) {}
  Device& device() const { return as<Device>(owner.get()); }
  Held owner;
};

struct Buffer : Resource {
  Buffer(Id maker, NSUInteger length, bool gpu_only);
  ~Buffer() override;
  std::vector<std::byte> bytes;
  bool is_private;
};

// Of RGBA32Uint, row by row.
struct Texture : Resource {
  static constexpr NSUInteger texel_bytes = 16;
  Texture(Id maker, NSUInteger columns, NSUInteger rows)
      : Resource(maker),
        width(columns),
        height(rows),
        texels(maker, texel_bytes * width * height, true) {}
  NSUInteger width, height;
  Buffer texels;
};

// What a kernel's text declares.
struct Declaration {
  std::string name;
  std::set<NSUInteger> buffers;  // In the device address space.
  bool has_texture = false;      // At index 0.
  NSUInteger constants = 0;      // The index of its one constant buffer.
  std::string matrix_element;    // Empty for a portable kernel.
  const sonde::kit::KernelInfo* portable = nullptr;
};

struct Pipeline : Resource {
  using Resource::Resource;
  Declaration kernel;
  NSUInteger max_threads = 0;
  NSUInteger simd_width = 0;
};

// Runs the plugin's own tile_product.metal, with a model of simdgroup_matrix.
void run_tile_product(const std::string& element, const std::array<void*, 8>& buffers,
                      unsigned iterations, unsigned workgroups, unsigned simd_groups);

}  // namespace fake_metal

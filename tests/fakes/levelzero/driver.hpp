// The fake's objects.
#pragma once

#include <functional>
#include <set>
#include <sonde/kit/compute_device.hpp>

#include "description.hpp"

// A card, or one of its tiles. Sysman's handles are these too.
struct _ze_device_handle_t {
  const fake::Section* card = nullptr;
  std::optional<std::uint32_t> tile = {};
  bool is_subdevice = false;
  std::vector<ze_device_handle_t> tiles = {};
};

struct _ze_context_handle_t {
  int live_handles = 0;
  std::map<const std::byte*, std::size_t> allocations;
  std::map<const void*, ze_device_handle_t> holders;  // Of the allocations on devices.
  std::set<ze_image_handle_t> images;
};

struct _ze_image_handle_t {
  ze_context_handle_t context;
  std::vector<std::byte> texels;
};

namespace fake {

inline std::uint64_t image_side(const Section& card) { return card.number("image_side", 16384); }
// The tiles of a card are, and so are the cards with the line "linked".
inline bool are_joined(const Section* one, const Section* other) {
  return one == other || (one->number("linked") != 0 && other->number("linked") != 0);
}

struct Launch {
  std::vector<void*> buffers;
  std::vector<std::size_t> sizes;
  bool first_is_image = false;
  sonde::kit::Parameters parameters{};
  std::uint32_t threads = 0;  // In a group.
  std::uint32_t groups = 0;
};
using Runner = std::function<void(const Launch&)>;

// The SPIR-V itself, on the one OpenCL platform.
Runner build_on_pocl(const std::string& spirv, const std::string& entry);
// The matrix kernel's source, with a model in place of DPAS.
Runner model_of(const std::string& name);

// The work of one launch, with the arguments that the kernel has now.
std::function<void()> capture_launch(ze_kernel_handle_t kernel, const ze_group_count_t& groups);
// The bytes from `address` to the end of its allocation, or 0 if it is in none.
std::size_t room_at(ze_context_handle_t context, const void* address);

}  // namespace fake

extern "C" {
// Newer headers declare these with types of their own.
ze_result_t fake_init_drivers(std::uint32_t* count, ze_driver_handle_t* drivers,
                              const ze_base_desc_t* types) asm("zeInitDrivers");
ze_result_t fake_sysman_init(std::uint32_t flags) asm("zesInit");
ze_result_t fake_sysman_drivers(std::uint32_t* count,
                                zes_driver_handle_t* drivers) asm("zesDriverGet");
ze_result_t fake_sysman_devices(zes_driver_handle_t driver, std::uint32_t* count,
                                zes_device_handle_t* devices) asm("zesDeviceGet");
}

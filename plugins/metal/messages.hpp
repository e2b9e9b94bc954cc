// The part of Foundation and Metal that the plugin uses.
#pragma once

#include "objc.hpp"

namespace sonde::metal {

struct Size {
  Unsigned width, height = 1, depth = 1;
};

struct Origin {
  Unsigned x = 0, y = 0, z = 0;
};

struct SystemVersion {
  Integer major, minor, patch;
};

enum class Family : Integer {
  apple1 = 1001,
  apple3 = 1003,
  apple6 = 1006,
  apple7 = 1007,
  apple8 = 1008,
  apple9 = 1009,
  apple10 = 1010,
  apple11 = 1011,
  mac2 = 2002,
  metal3 = 5001,
  metal4 = 5002,
};

// MTLResourceOptions.
enum class Storage : Unsigned { shared = 0, shared_write_combined = 1, gpu_only = 32 };

enum class PixelFormat : Unsigned { rgba32_uint = 123 };
enum class CommandStatus : Unsigned { completed = 4 };
enum class MathMode : Integer { safe = 0 };
enum class MathFunctions : Integer { precise = 1 };
enum class ThermalState : Integer { serious = 2, critical = 3 };

namespace send {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SONDE_MESSAGE(name, selector, ...) inline constexpr Message<__VA_ARGS__> name{selector};
#include "messages.inc"
#undef SONDE_MESSAGE

}  // namespace send
}  // namespace sonde::metal

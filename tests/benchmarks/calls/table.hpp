// Every command and API call that the suite times, each in all the languages that have it.
#pragma once

#include <sonde/sonde.h>

#include <sonde/sonde.hpp>

namespace sonde::calls {

// What the calls are about. host.py has the same names.
struct Question {
  explicit Question(const std::vector<std::string>& words);

  std::string snapshot;
  std::string device;
  std::string other;
  Case what;
  Job long_job;
  Constraints half;  // Of the devices.

  // The same, for C. They point into the above.
  std::vector<const char*> one{device.c_str(), nullptr};
  std::vector<const char*> both{device.c_str(), other.c_str(), nullptr};
  std::vector<sonde_step> steps;  // The first is `what`.
  sonde_job c_job{};
  sonde_job c_long_job{};
  sonde_constraints c_half{};
};

// A registry, and the device that a host keeps from it.
struct CxxHost {
  Registry registry;
  std::shared_ptr<const Machine> machine = {};
  const Device* held = nullptr;
};

// Its owner frees `text` and `list` after each call, and `held` with the registry.
struct CHost {
  sonde_registry* registry = nullptr;
  sonde_devices* held = nullptr;
  sonde_devices* list = nullptr;
  char* text = nullptr;
};

enum Trait : std::uint8_t {
  live = 1,      // A snapshot cannot answer it.
  shaped = 2,    // It is timed on each kind of shape.
  measures = 4,  // Only on fake devices, whose kernels take no time.
  changes = 8,   // It needs a copy of the cache and data.
};

// What a language lacks is empty.
struct Call {
  const char* name;
  unsigned traits;
  const char* command;  // Words after `sonde`, in which the suite fills the braces.
  const char* python = "";
  void (*cxx)(CxxHost&, const Question&) = nullptr;
  sonde_error* (*c)(CHost&, const Question&) = nullptr;
};

std::span<const Call> table();

}  // namespace sonde::calls

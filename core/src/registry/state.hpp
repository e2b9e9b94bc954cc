// What a Registry holds, for the files that make up its calls.
#pragma once

#include <mutex>
#include <sonde/sonde.hpp>

#include "registry/session.hpp"

namespace sonde {

// With no names, all of them.
std::vector<const Device*> devices_named(const Machine& machine,
                                         const std::vector<std::string>& names);

class Registry::State {
 public:
  explicit State(Options options) : settings(std::move(options)) {}

  std::shared_ptr<const Inventory> inventory();
  void refresh();
  // The next call reads the cache again.
  void forget();

  // Gives `use` a session with each device in turn, and then takes up what it stored.
  // Unless they are `named`, devices that others are using are left alone.
  void measure_each(const std::vector<std::string>& devices, bool named,
                    const std::function<void(DeviceSession&)>& use);

  CapabilityCache cache() const {
    return {settings.cache_folder, settings.system_cache, settings.log};
  }

  const Settings settings;

 private:
  void replace(std::shared_ptr<const Inventory> inventory);

  // Held only to swap a pointer, never while a plugin is asked, so that a fork cannot copy it held
  // for long.
  std::mutex mutex_;
  std::shared_ptr<const Inventory> inventory_;
};

}  // namespace sonde

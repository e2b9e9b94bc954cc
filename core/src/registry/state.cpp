#include "registry/state.hpp"

#include <algorithm>

namespace sonde {

std::vector<const Device*> devices_named(const Machine& machine,
                                         const std::vector<std::string>& names) {
  std::vector<const Device*> devices;
  for (const std::string& name : names) {
    const Device* device = &machine.device(name);
    if (std::ranges::count(devices, device) == 0) devices.push_back(device);
  }
  if (!names.empty()) return devices;
  for (const Device& device : machine.devices) devices.push_back(&device);
  return devices;
}

std::shared_ptr<const Inventory> Registry::State::inventory() {
  {
    const std::scoped_lock lock(mutex_);
    if (inventory_) return inventory_;
  }
  auto found = std::make_shared<const Inventory>(discover(settings, false));
  replace(found);
  return found;
}

void Registry::State::refresh() {
  replace(std::make_shared<const Inventory>(discover(settings, true)));
}

void Registry::State::forget() { replace(nullptr); }

void Registry::State::replace(std::shared_ptr<const Inventory> inventory) {
  const std::scoped_lock lock(mutex_);
  inventory_.swap(inventory);
}

void Registry::State::measure_each(const std::vector<std::string>& devices, bool named,
                                   const std::function<void(DeviceSession&)>& use) {
  const std::shared_ptr<const Inventory> before = inventory();
  std::shared_ptr<const Inventory> current = before;
  for (const Device* wanted : devices_named(before->machine, devices)) {
    std::optional<DeviceSession> session;
    const auto start = [&] {
      const auto found = std::ranges::find(current->machine.devices, wanted->key, &Device::key);
      const bool still_there = found != current->machine.devices.end();
      session.emplace(settings, still_there ? *current : *before, still_there ? *found : *wanted,
                      named);
    };
    try {
      start();
      use(*session);
    } catch (const ShareChanged&) {
      session.reset();
      refresh();
      current = inventory();
      start();
      session->ignore_share();
      use(*session);
    }
  }

  auto updated = std::make_shared<Inventory>(*current);
  for (Device& device : updated->machine.devices)
    device.measurements = cache().ceilings(updated->route_to(device).entry);
  replace(std::move(updated));
}

}  // namespace sonde

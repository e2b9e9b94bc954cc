#include <dlfcn.h>

#include <sonde/library.hpp>

#include "library_search.hpp"

namespace sonde::plugin {

Library::Library(const std::vector<std::string>& names) {
  std::string broken;
  for (const std::string& name : names) {
    for (const std::string& place : places_of(name)) {
      handle_ = dlopen(place.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
      if (handle_ != nullptr) {
        path_ = file_loaded(handle_, place);
        return;
      }
      const std::string reason = dlerror();
      if (broken.empty() && !is_missing(place, reason))
        broken.append(place).append(" does not load: ").append(reason);
    }
  }
  if (!broken.empty()) throw PluginError(SONDE_FAILED, broken);
  throw PluginError(SONDE_ABSENT, name_here(names.front()) + " was not found");
}

void* Library::address_of(const char* name) const { return dlsym(handle_, name); }

void* Library::required_address_of(const char* name) const {
  void* address = address_of(name);
  if (address == nullptr) throw PluginError(SONDE_FAILED, path_ + " is too old: it lacks " + name);
  return address;
}

}  // namespace sonde::plugin

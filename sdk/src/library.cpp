#include <dlfcn.h>
#include <link.h>

#include <sonde/library.hpp>

namespace sonde::plugin {

Library::Library(const std::vector<std::string>& names) {
  std::string broken;
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle_ != nullptr) {
      const link_map* loaded = nullptr;
      path_ = dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 ? loaded->l_name
                                                                                 : name;
      return;
    }
    const std::string reason = dlerror();
    const bool missing = reason.starts_with(name + ": cannot open shared object file");
    if (!missing && broken.empty()) broken.append(name).append(" does not load: ").append(reason);
  }
  if (!broken.empty()) throw PluginError(SONDE_FAILED, broken);
  throw PluginError(SONDE_ABSENT, names.front() + " was not found");
}

void* Library::address_of(const char* name) const { return dlsym(handle_, name); }

void* Library::required_address_of(const char* name) const {
  void* address = address_of(name);
  if (address == nullptr) throw PluginError(SONDE_FAILED, path_ + " is too old: it lacks " + name);
  return address;
}

}  // namespace sonde::plugin

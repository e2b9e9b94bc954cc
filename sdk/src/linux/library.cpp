#include <dlfcn.h>
#include <link.h>

#include "../library_search.hpp"

namespace sonde::plugin {

std::string name_here(const std::string& name) { return name; }

std::vector<std::string> places_of(const std::string& name) { return {name}; }

bool is_missing(const std::string& place, const std::string& reason) {
  return reason.starts_with(place + ": cannot open shared object file");
}

std::string file_loaded(void* handle, const std::string& place) {
  const link_map* loaded = nullptr;
  return dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 ? loaded->l_name : place;
}

}  // namespace sonde::plugin

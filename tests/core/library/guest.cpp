// A host's extension module that brings libsonde with it, and takes it away when it is unloaded.
#include <sonde/sonde.hpp>

extern "C" SONDE_API int count_devices(const char* home, const char* backend) {
  sonde::Registry registry({.plugin_folders = {std::string(home) + "/plugins"},
                            .backends = {backend},
                            .cache_folder = std::string(home) + "/cache",
                            .data_folder = std::string(home) + "/data"});
  registry.refresh();
  return static_cast<int>(registry.machine()->devices.size());
}

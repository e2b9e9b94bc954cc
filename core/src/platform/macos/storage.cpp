#include <fcntl.h>
#include <unistd.h>

#include "platform/macho.hpp"
#include "platform/os.hpp"
#include "platform/symbols.hpp"

namespace sonde::platform {

const char* const os::cache_place = "/Library/Caches";
const char* const os::data_place = "/Library/Application Support";

// fsync stops at the drive's cache, but is all that some network file systems have.
int os::sync_to_disk(int file) { return fcntl(file, F_FULLFSYNC) == 0 ? 0 : fsync(file); }

timespec os::change_time(const struct stat& status) { return status.st_ctimespec; }

std::optional<std::vector<std::string>> exported_symbols(const std::string& path) {
  return macho_exports(path);
}

}  // namespace sonde::platform

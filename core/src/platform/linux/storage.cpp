#include <unistd.h>

#include "platform/os.hpp"

namespace sonde::platform {

const char* const os::cache_place = "/.cache";
const char* const os::data_place = "/.local/share";

int os::sync_to_disk(int file) { return fsync(file); }

timespec os::change_time(const struct stat& status) { return status.st_ctim; }

}  // namespace sonde::platform

#include <dlfcn.h>
#include <link.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/socket.h>

#include <cstdlib>
#include <cstring>

#include "platform/descriptor.hpp"
#include "platform/os.hpp"
#include "platform/system.hpp"

namespace sonde::platform {

bool os::is_privileged() { return getauxval(AT_SECURE) != 0; }

char** os::environment() { return environ; }

int os::socket_pair(std::array<int, 2>& numbers) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, numbers.data());
}

void os::inherit_none_from(int first, posix_spawn_file_actions_t& actions, short& /*flags*/) {
  posix_spawn_file_actions_addclosefrom_np(&actions, first);
}

std::string os::signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? name : "";
}

bool os::wait_until_abandoned(int socket) {
  pollfd hangup{socket, 0, 0};
  uninterrupted([&] { return poll(&hangup, 1, -1); });
  return (hangup.revents & POLLNVAL) == 0;
}

os::OwnFile os::find_own_file() noexcept {
  Dl_info symbol{};
  link_map* file = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_own_file), &symbol, reinterpret_cast<void**>(&file),
          RTLD_DL_LINKMAP);
  OwnFile found{.is_library = file != nullptr && file->l_name[0] != '\0'};
  char* path = found.path.data();
  if (!found.is_library && readlink("/proc/self/exe", path, PATH_MAX - 1) > 0) return found;
  // Without /proc there is only the name that it was started by, which is its caller's choice.
  if (!found.is_library && is_privileged()) return found;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  const char* name = found.is_library ? file->l_name : started_as;
  if (realpath(name, path) == nullptr) path[0] = '\0';
  return found;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

}  // namespace sonde::platform

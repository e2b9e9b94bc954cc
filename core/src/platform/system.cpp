#include "platform/system.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <sonde/plugin.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "model/text.hpp"
#include "platform/files.hpp"

namespace sonde::platform {
namespace {

constexpr std::size_t max_system_file = 1 << 20;

std::string content_of(const std::string& path, std::size_t limit = max_system_file) {
  return read_file(path, limit).value_or("");
}

std::string link_target(const char* path) {
  std::array<char, 4096> target{};
  const ssize_t size = readlink(path, target.data(), target.size());
  return {target.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

std::string stamp_of(const std::string& path) { return file_info(path).value_or(FileInfo{}).stamp; }

std::string user_folder(const char* xdg_variable, const char* under_home) {
  if (const std::string folder = variable(xdg_variable); folder.starts_with('/'))
    return folder + "/sonde";
  const std::string home = variable("HOME");
  return home.empty() ? "" : home + under_home + "/sonde";
}

std::string describe_identity() {
  std::vector<gid_t> groups(static_cast<std::size_t>(std::max(getgroups(0, nullptr), 0)));
  groups.resize(static_cast<std::size_t>(
      std::max(getgroups(static_cast<int>(groups.size()), groups.data()), 0)));
  std::string identity = std::to_string(geteuid()) + " " + std::to_string(getegid());
  for (const gid_t group : groups) identity += " " + std::to_string(group);
  return identity;
}

using CpuSet = std::array<cpu_set_t, 8>;  // The kernel allows 8192.

CpuSet allowed_cpus() {
  CpuSet cpus{};
  sched_getaffinity(0, sizeof cpus, cpus.data());
  return cpus;
}

std::string describe_affinity() {
  const CpuSet cpus = allowed_cpus();
  return {reinterpret_cast<const char*>(cpus.data()), sizeof cpus};
}

// The first line that starts with `label`.
std::string_view line_with(std::string_view text, const std::string& label) {
  const std::size_t at = text.starts_with(label) ? 0 : text.find("\n" + label);
  return at == std::string_view::npos ? "" : text.substr(at, text.find('\n', at + 1) - at);
}

struct OwnFile {
  std::array<char, PATH_MAX> path{};  // Empty if it is unknown.
  bool is_library = false;
};

const OwnFile& own_file() noexcept {
  static const OwnFile own = [] {
    Dl_info symbol{};
    link_map* file = nullptr;
    dladdr1(reinterpret_cast<void*>(&own_file), &symbol, reinterpret_cast<void**>(&file),
            RTLD_DL_LINKMAP);
    OwnFile found{.is_library = file != nullptr && file->l_name[0] != '\0'};
    char* path = found.path.data();
    if (!found.is_library && readlink("/proc/self/exe", path, PATH_MAX - 1) > 0) return found;
    // Without /proc there is only the name that it was started by, which is its caller's choice.
    if (!found.is_library && getauxval(AT_SECURE) != 0) return found;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    const char* name = found.is_library ? file->l_name : started_as;
    if (realpath(name, path) == nullptr) path[0] = '\0';
    return found;
  }();
  return own;
}
// Found on loading: a relative name means nothing once the host has changed its directory.
[[maybe_unused]] const OwnFile& own_file_on_loading = own_file();

// How many tasks the process's limits leave room for, if each has a thread and a worker.
std::size_t most_tasks() {
  rlim_t most = 128;
  for (const auto& [resource, each] :
       {std::pair{RLIMIT_NOFILE, rlim_t{10}}, {RLIMIT_NPROC, 8}, {RLIMIT_AS, 256 << 20}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      most = std::min(most, limit.rlim_cur / each);
  }
  return std::max<std::size_t>(most, 1);
}

}  // namespace

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return clean_text(name.data());
}

std::string random_bytes() {
  std::string bytes(16, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) throw_errno("asking for random bytes");
  return bytes;
}

std::string boot_id() {
  const std::string id = content_of("/proc/sys/kernel/random/boot_id");
  // Without /proc, nothing tells one boot from the next, so answers last an hour.
  return id.empty() ? host_name() + std::to_string(unix_now() / 3600) : id;
}

std::string in_sysroot(const std::string& path) { return variable("SONDE_SYSROOT") + path; }

std::string user_cache_folder() { return user_folder("XDG_CACHE_HOME", "/.cache"); }
std::string user_data_folder() { return user_folder("XDG_DATA_HOME", "/.local/share"); }

std::string private_folder() {
  const std::filesystem::path folder = std::filesystem::path(own_file().path.data()).parent_path();
  // Never a relative path, or code would be loaded from the working directory.
  if (folder.empty()) return "/usr/lib/sonde";
  return (own_file().is_library ? folder : folder.parent_path() / "lib") / "sonde";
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

std::string describe_view() {
  const std::string library_path = variable("LD_LIBRARY_PATH");
  std::vector<std::string> view = {boot_id(),
                                   describe_identity(),
                                   content_of("/proc/self/cgroup"),
                                   link_target("/proc/self/ns/mnt"),
                                   describe_affinity(),
                                   variable("SONDE_SYSROOT"),
                                   variable("LD_PRELOAD"),
                                   library_path,
                                   stamp_of("/etc/ld.so.cache")};
  // A driver that is installed later changes one of these folders, or the loader's cache.
  for (const std::string& folder : split(library_path, ":;")) view.push_back(stamp_of(folder));
  return join(view, "\n");
}

std::string describe_hardware() {
  const std::string cpu = content_of(in_sysroot("/proc/cpuinfo"), 4096);
  std::string hardware;
  for (const char* label : {"model name", "CPU implementer", "CPU part", "cpu\t"})
    hardware += line_with(cpu, label);
  for (const char* file : {"/sys/devices/system/cpu/present", "/sys/class/dmi/id/product_name",
                           "/sys/class/dmi/id/board_name"}) {
    hardware += content_of(in_sysroot(file));
  }
  // To the nearest GiB, since what the kernel keeps for itself varies between boots.
  const auto memory = split(line_with(content_of(in_sysroot("/proc/meminfo")), "MemTotal"), " ");
  if (memory.size() > 1)
    hardware += std::to_string((std::strtoull(memory[1].c_str(), nullptr, 10) + (1 << 19)) >> 20);
  return hardware;
}

std::string dependency_state(int kind, const std::string& name) {
  if (kind == SONDE_DEPENDS_VARIABLE) {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? digest(value) : "";
  }
  if (kind == SONDE_DEPENDS_FOLDER) return digest(join(names_in(name), "/"));
  // The kernel's files have no useful size or time.
  if (name.starts_with("/sys/") || name.starts_with("/proc/")) {
    const auto content = read_file(name, max_system_file);
    return content ? digest(*content) : "";
  }
  return stamp_of(name);
}

std::map<std::string, double> processor_waits() {
  std::map<std::string, double> waits;
  for (const std::string& thread : names_in("/proc/self/task")) {
    const auto fields = split(content_of("/proc/self/task/" + thread + "/schedstat"), " ");
    if (fields.size() > 1)
      waits[thread] = 1e-9 * static_cast<double>(std::strtoull(fields[1].c_str(), nullptr, 10));
  }
  return waits;
}

void pin_other_threads() {
  const CpuSet allowed = allowed_cpus();
  if (CPU_COUNT_S(sizeof allowed, allowed.data()) == 0) return;
  std::set<pid_t> threads;
  for (const std::string& name : names_in("/proc/self/task")) threads.insert(std::stoi(name));
  threads.erase(gettid());
  std::size_t cpu = 0;
  for (const pid_t thread : threads) {
    do {
      cpu = (cpu + 1) % (8 * sizeof allowed);
    } while (!CPU_ISSET_S(cpu, sizeof allowed, allowed.data()));
    CpuSet one{};
    CPU_SET_S(cpu, sizeof one, one.data());
    sched_setaffinity(thread, sizeof one, one.data());
  }
}

void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  // A task that runs tasks of its own has only its share of the room.
  thread_local std::size_t share = 0;
  const std::size_t callers_share = share;
  const std::size_t room = share != 0 ? share : most_tasks();
  const std::size_t width = std::clamp<std::size_t>(count, 1, std::min<std::size_t>(room, 32));
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::mutex failure_mutex;
  const auto work = [&] {
    share = room / width;
    try {
      for (std::size_t index = next++; index < count; index = next++) task(index);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    // The new threads inherit a full mask, so that the host's signals go to its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::vector<std::jthread> threads;
    try {
      while (threads.size() + 1 < width) threads.emplace_back(work);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    work();
  }
  share = callers_share;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace sonde::platform

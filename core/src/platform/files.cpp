#include "platform/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>

#include "platform/clock.hpp"

namespace sonde::platform {
namespace {

void write_all(int file, std::string_view content, const std::string& path) {
  while (!content.empty()) {
    const ssize_t written =
        uninterrupted([&] { return write(file, content.data(), content.size()); });
    if (written < 0) throw_errno("writing " + path);
    content.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace

bool make_folders_for(const std::string& path) {
  bool made = true;
  for (std::size_t at = path.find('/', 1); at != std::string::npos; at = path.find('/', at + 1)) {
    made = mkdir(path.substr(0, at).c_str(), 0700) == 0 || errno == EEXIST;
  }
  return made;
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  const Descriptor file(uninterrupted([&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC); }));
  if (!file) return std::nullopt;
  std::string content;
  char block[16384];  // Left unset: this is on the warm path.
  while (content.size() < limit) {
    const std::size_t wanted = std::min(sizeof block, limit - content.size());
    const ssize_t size = uninterrupted([&] { return read(file.get(), block, wanted); });
    if (size < 0) return std::nullopt;
    if (size == 0) break;
    content.append(block, static_cast<std::size_t>(size));
  }
  return content;
}

void write_file(const std::string& path, std::string_view content, Durability durability) {
  make_folders_for(path);
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) throw_errno("writing " + path);
  try {
    write_all(file.get(), content, path);
    if (durability == Durability::synced && fsync(file.get()) != 0) throw_errno("writing " + path);
    if (std::rename(temporary.c_str(), path.c_str()) != 0) throw_errno("replacing " + path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<FileInfo> file_info(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  std::string stamp;
  for (const std::int64_t field : {static_cast<std::int64_t>(status.st_ino), status.st_size,
                                   status.st_ctim.tv_sec, status.st_ctim.tv_nsec}) {
    stamp.append(std::to_string(field)).append(":");
  }
  return FileInfo{.stamp = stamp,
                  .bytes = static_cast<std::uint64_t>(status.st_size),
                  .last_used = std::max(status.st_atime, status.st_mtime),
                  .is_folder = S_ISDIR(status.st_mode),
                  .anyone_can_write = (status.st_mode & S_IWOTH) != 0};
}

FileLock::FileLock(const std::string& path, double wait_seconds,
                   const std::function<void()>& while_waiting) {
  if (path.empty()) return;
  make_folders_for(path);
  file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  const Stopwatch waiting;
  while (file_ && flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    contended_ = waiting.seconds() >= wait_seconds;
    if (contended_) return;
    if (while_waiting) while_waiting();
    // Waiters slow down, so that they do not disturb the measurement that they wait for.
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::clamp(waiting.seconds() / 4, 0.001, 0.05)));
  }
}

// Closing alone would leave it locked in a child that the host has forked meanwhile.
FileLock::~FileLock() {
  if (file_) flock(file_.get(), LOCK_UN);
}

}  // namespace sonde::platform

/* Preloaded, it gives a process the HARDSHIP that the environment names: full_disk, read_only,
 * no_proc, other_cgroup, or clock_behind (by a year). */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { working_directory = -100 };

static int suffers(const char* hardship) {
  const char* named = getenv("HARDSHIP");
  return named != NULL && strcmp(named, hardship) == 0;
}

static int fail(int error) {
  errno = error;
  return -1;
}

static int is_missing(const char* path) {
  return suffers("no_proc") && strncmp(path, "/proc/", 6) == 0;
}

/* The disk takes a few bytes, and then no more. */
ssize_t write(int file, const void* data, size_t size) {
  struct stat status;
  if (file > 2 && suffers("full_disk") && fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
    if (status.st_size > 0) return fail(ENOSPC);
    size = (size + 1) / 2;
  }
  return syscall(SYS_write, file, data, size);
}

int open(const char* path, int flags, int mode) {
  if (is_missing(path)) return fail(ENOENT);
  if (suffers("other_cgroup") && strcmp(path, "/proc/self/cgroup") == 0) path = "/proc/self/comm";
  if ((flags & 3) != 0 && suffers("read_only")) return fail(EROFS);
  return (int)syscall(SYS_openat, working_directory, path, flags, mode);
}

int mkdir(const char* path, mode_t mode) {
  if (suffers("read_only")) return fail(EROFS);
  return (int)syscall(SYS_mkdirat, working_directory, path, mode);
}

ssize_t readlink(const char* path, char* target, size_t size) {
  if (is_missing(path)) return fail(ENOENT);
  return syscall(SYS_readlinkat, working_directory, path, target, size);
}

int clock_gettime(clockid_t clock, struct timespec* time) {
  const int result = (int)syscall(SYS_clock_gettime, clock, time);
  if (clock == CLOCK_REALTIME && suffers("clock_behind")) time->tv_sec -= 365L * 24 * 3600;
  return result;
}

#include "platform/swap_lock.hpp"

#include <pthread.h>

#include <sonde/operations.hpp>

namespace sonde::platform {
namespace {

pthread_mutex_t swap_mutex = PTHREAD_MUTEX_INITIALIZER;

void before_fork() {
  // The catalogue is built on first use, under a lock of the C++ runtime's that a fork could copy.
  operations();
  SwapLock::lock();
}

// glibc forgets them if this library is unloaded, and macOS unloads none that has thread_local
// data.
[[gnu::constructor]] void watch_forks() {
  pthread_atfork(before_fork, SwapLock::unlock, SwapLock::unlock);
}

}  // namespace

void SwapLock::lock() { pthread_mutex_lock(&swap_mutex); }
void SwapLock::unlock() { pthread_mutex_unlock(&swap_mutex); }

}  // namespace sonde::platform

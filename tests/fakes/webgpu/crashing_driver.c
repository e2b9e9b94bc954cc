/* A Vulkan driver that crashes as it loads. */
#include <signal.h>

__attribute__((constructor)) static void crash(void) { raise(SIGSEGV); }

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static char message[256];
static int failed;

void* dlopen(const char* name, int flags) {
  void* (*next)(const char*, int) = NULL;
  *(void**)&next = dlsym(RTLD_NEXT, "dlopen");
  failed = name != NULL && strstr(name, "libdnnl") != NULL;
  if (!failed) return next(name, flags);
  snprintf(message, sizeof message, "%s: cannot open shared object file", name);
  return NULL;
}

/* Nothing else is opened in the test that preloads this. */
char* dlerror(void) { return failed ? message : NULL; }

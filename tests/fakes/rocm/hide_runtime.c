/* As LD_AUDIT, it plays a machine with no HIP runtime on its library path, even if this has one. */
#define _GNU_SOURCE
#include <link.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned stage) {
  (void)cookie;
  return stage != LA_SER_ORIG && strstr(name, "libamdhip64") != NULL ? NULL : (char*)name;
}

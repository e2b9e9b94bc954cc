// See api_check.cmake.
#include <cstddef>
#include <cstdio>
#include <typeinfo>

#include API_HEADER

// Where the vendor's header maps a name to a newer function, that name is printed.
#define SPELLED(name) #name
#define CONSTANT(name) std::printf("%s = %lld\n", #name, static_cast<long long>(name));
#define FUNCTION(f) std::printf("%s %s\n", SPELLED(f), typeid(decltype(f)).name());
#define FIELD(type, name)                                                           \
  std::printf("%s.%s: %zu bytes at %zu of %zu\n", #type, #name, sizeof(type::name), \
              offsetof(type, name), sizeof(type));

int main() {
#include API_NAMES
}

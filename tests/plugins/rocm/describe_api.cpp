// Prints every constant and function type that the plugin uses: as it declares them, or as AMD
// does.
#include <cstddef>
#include <cstdio>
#include <typeinfo>

#ifdef __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#ifdef hipGetDeviceProperties  // From HIP 6.
#include <hip/hip_deprecated.h>
#else
using hipDeviceProp_tR0000 = hipDeviceProp_t;
#endif
#else
#include "api/hip.hpp"
#include "api/hiprtc.hpp"
#endif

#define CONSTANT(name) std::printf("%s = %lld\n", #name, (long long)(name));
#define FUNCTION(f) std::printf("%s %s\n", #f, typeid(decltype(plain(f))).name());
#define TARGET_IN(type, label) \
  std::printf("%s: at %zu of %zu\n", label, offsetof(type, gcnArchName), sizeof(type));

// Passes over the templates that overload some of them.
template <class Function>
Function* plain(Function* function);

int main() {
#include "hip_names.inc"
  TARGET_IN(hipDeviceProp_tR0000, "HIP 5")
#if !defined(__HIP_PLATFORM_AMD__) || defined(hipGetDeviceProperties)
  TARGET_IN(hipDeviceProp_tR0600, "HIP 6")
#endif
}

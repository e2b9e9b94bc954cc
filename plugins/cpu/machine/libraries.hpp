// The files in which a library that is opened at run time may be.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace sonde::cpu {

// For a name such as libdnnl, in the order of `versions`.
inline std::vector<std::string> library_files(const std::string& name,
                                              std::initializer_list<int> versions) {
  std::vector<std::string> files;
  for (const int version : versions) {
#ifdef __APPLE__
    // Homebrew's folders. A bare name would be looked for in the working directory.
    for (const char* folder : {"/opt/homebrew/lib/", "/usr/local/lib/"})
      files.push_back(folder + name + "." + std::to_string(version) + ".dylib");
#else
    files.push_back(name + ".so." + std::to_string(version));
#endif
  }
  return files;
}

}  // namespace sonde::cpu

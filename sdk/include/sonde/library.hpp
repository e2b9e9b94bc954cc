// Vendor libraries are opened at run time, so that one build runs with or without them.
#pragma once

#include <sonde/plugin.hpp>
#include <string>
#include <vector>

namespace sonde::plugin {

// Never unloaded: drivers leave threads and exit handlers behind.
class Library {
 public:
  // Opens the first of `names` that loads. Throws SONDE_ABSENT if none is installed, and
  // SONDE_FAILED with the loader's reason if one is installed but none loads.
  // On macOS, a bare name such as libz.so.1 means libz.1.dylib.
  explicit Library(const std::vector<std::string>& names);

  // The file that was loaded.
  const std::string& path() const { return path_; }

  // Null if the library lacks it.
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }
  // Throws, naming the function and the file, if the library lacks it.
  template <class Function>
  Function* get(const char* name) const {
    return reinterpret_cast<Function*>(required_address_of(name));
  }

 private:
  void* address_of(const char* name) const;
  void* required_address_of(const char* name) const;

  void* handle_ = nullptr;
  std::string path_;
};

// Opens a library for a probe, whose answer then depends on that file.
inline Library open_for_probe(Report& report, const std::vector<std::string>& names) {
  Library library(names);
  report.depends_on_file(library.path());
  return library;
}

}  // namespace sonde::plugin

// A member of a table of functions, with the type that the vendor's header declares. The table
// has an earlier member named `library`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SONDE_REQUIRED(function) \
  decltype(::function)* function = library.get<decltype(::function)>(#function)
#define SONDE_OPTIONAL(function) \
  decltype(::function)* function = library.find<decltype(::function)>(#function)
// NOLINTEND(bugprone-macro-parentheses)

// The embedded kernels: one module for each source file, loaded when it is first needed.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "context.hpp"

namespace sonde::cuda {

class Modules {
 public:
  Modules(const Context& context, int capability) : context_(context), capability_(capability) {}

  // Throws SONDE_UNSUPPORTED if no code that this card and driver accept has the kernel.
  CUfunction function(std::string_view source, const std::string& kernel);

 private:
  Owned<CUmodule> load(std::string_view source);

  const Context& context_;
  int capability_;
  // A driver that loads lazily may read an image for as long as its module lives.
  std::deque<std::string> images_;
  std::map<std::string_view, Owned<CUmodule>> loaded_;
};

}  // namespace sonde::cuda

// The kernels that were compiled with the plugin, and the sources of all of them.
#pragma once

#include <sonde/kit/kernels.hpp>
#include <string>

namespace sonde::kit {
std::span<const EmbeddedFile> rocm_files();
}

namespace sonde::rocm {

// One way to serve a processor: an embedded object, compiled for a member of its family.
struct CodeObject {
  std::string_view processor;
  std::string_view compiled_for;
  std::string_view file;

  // Its bytes, with the processor's own name in them: the runtime loads no other.
  std::string image() const;
};

// Null if none has the kernel.
const CodeObject* find_code_object(std::string_view processor, const std::string& kernel);

}  // namespace sonde::rocm

// Registers Vulkan drivers in a sandbox, in place of the machine's own.
#pragma once

#include "support/sandbox.hpp"

namespace sonde::test {

inline const std::string lavapipe_library = "libvulkan_lvp.so";

inline std::string vulkan_manifest(const std::string& library) {
  return R"({"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": ")" +
         library + "\"}}";
}

// Gives the path of the new manifest. Drivers are listed in the order of their names.
inline std::string add_vulkan_driver(Sandbox& sandbox, const std::string& name,
                                     const std::string& library) {
  sandbox.environment["VK_DRIVER_FILES"] = sandbox.path() / "vulkan-drivers";
  return sandbox.write("vulkan-drivers/" + name + ".json", vulkan_manifest(library));
}

// description.hpp has the form of `description`.
inline std::string add_fake_vulkan(Sandbox& sandbox, const std::string& name,
                                   const std::string& description) {
  const std::string file = "libvulkan_" + name + ".so";
  std::filesystem::copy_file(SONDE_FAKE_VULKAN, sandbox.path() / file,
                             std::filesystem::copy_options::skip_existing);
  sandbox.write(file + ".txt", description);
  return add_vulkan_driver(sandbox, name, sandbox.path() / file);
}

// The recorded H100: UUID 11111111-2222-3333-4444-555555555555, at 0000:00:06.0. The lines of
// `changes` take the place of its own.
inline std::string vulkan_h100(const std::string& changes = "") {
  const std::string text = read_file(source("tests/fakes/vulkan/h100.txt"));
  return "GPU0:\n" + changes + "\n" + text.substr(text.find("apiVersion"));
}

}  // namespace sonde::test

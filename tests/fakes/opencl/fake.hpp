// Registers OpenCL drivers in a sandbox, in place of the machine's own.
#pragma once

#include "support/sandbox.hpp"

namespace sonde::test {

// Gives the path of the new .icd file.
inline std::string add_opencl_driver(Sandbox& sandbox, const std::string& name,
                                     const std::string& library) {
  sandbox.environment["OCL_ICD_VENDORS"] = sandbox.path() / "opencl-vendors";
  return sandbox.write("opencl-vendors/" + name + ".icd", library + "\n");
}

// `description` is the output of clinfo, with or without --raw. description.hpp lists the lines
// that make the driver misbehave.
inline std::string add_fake_opencl(Sandbox& sandbox, const std::string& name,
                                   const std::string& description) {
  const std::string library = sandbox.path() / ("lib" + name + ".so");
  std::filesystem::copy_file(SONDE_FAKE_OPENCL, library,
                             std::filesystem::copy_options::skip_existing);
  sandbox.write("lib" + name + ".so.txt", description);
  return add_opencl_driver(sandbox, name, library);
}

// The recorded H100: UUID 11111111-2222-3333-4444-555555555555, at 0000:00:06.0.
inline std::string opencl_h100() { return read_file(source("tests/fakes/opencl/h100.txt")); }

inline std::string pocl_library() {
  const std::string line = read_file("/etc/OpenCL/vendors/pocl.icd");
  return line.substr(0, line.find('\n'));
}

}  // namespace sonde::test

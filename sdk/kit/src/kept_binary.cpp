#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sonde/kit/kept_binary.hpp>
#include <sstream>

namespace sonde::kit {
namespace {

std::string digest_of(std::string_view bytes) {
  return std::to_string(std::hash<std::string_view>{}(bytes));
}

}  // namespace

KeptBinary::KeptBinary(const std::string& folder, std::string_view kernel, std::string_view inputs)
    : path_(folder.empty()
                ? ""
                : folder + "/" + std::string(kernel) + "-" + digest_of(inputs) + ".bin") {}

// The file is a line with the binary's digest, then the binary: drivers crash on damaged ones.
std::string KeptBinary::read() const {
  std::ifstream file(path_, std::ios::binary);
  std::string digest;
  std::ostringstream binary;
  std::getline(file, digest);
  binary << file.rdbuf();
  return digest == digest_of(binary.view()) ? binary.str() : "";
}

void KeptBinary::write(std::string_view binary) const {
  if (path_.empty()) return;
  const std::string draft = path_ + "." + std::to_string(getpid());
  std::ofstream file(draft, std::ios::binary);
  file << digest_of(binary) << '\n' << binary;
  file.close();
  if (!file || std::rename(draft.c_str(), path_.c_str()) != 0) std::remove(draft.c_str());
}

}  // namespace sonde::kit

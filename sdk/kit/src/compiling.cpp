#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sonde/kit/compiling.hpp>
#include <sstream>

namespace sonde::kit {
namespace {

std::string digest_of(std::string_view bytes) {
  return std::to_string(std::hash<std::string_view>{}(bytes));
}

}  // namespace

std::string spliced_source(std::span<const EmbeddedFile> files, std::string_view name) {
  constexpr std::string_view include = "#include \"";
  constexpr std::size_t start = include.size();
  std::istringstream lines{std::string(find_embedded(files, name))};
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    text += line.starts_with(include)
                ? spliced_source(files, line.substr(start, line.find('"', start) - start))
                : line + "\n";
  }
  return text;
}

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

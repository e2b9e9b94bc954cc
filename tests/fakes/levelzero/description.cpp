#include "description.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace fake {
namespace {

std::string own_path() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&own_path), &info);
  return info.dli_fname;
}

struct Description {
  Description() {
    std::ifstream file(own_path() + ".txt");
    for (std::string line; std::getline(file, line);) {
      if (line == "card") cards.emplace_back();
      const std::size_t space = line.find(' ');
      if (space == std::string::npos) continue;
      (cards.empty() ? driver : cards.back()).lines[line.substr(0, space)] = line.substr(space + 1);
    }
  }

  Section driver;
  std::vector<Section> cards;
};

const Description& description() {
  static const Description read;
  return read;
}

}  // namespace

std::string Section::text(const std::string& name) const {
  const auto found = lines.find(name);
  return found == lines.end() ? "" : found->second;
}

std::uint64_t Section::number(const std::string& name, std::uint64_t otherwise) const {
  return lines.contains(name) ? std::strtoull(text(name).c_str(), nullptr, 0) : otherwise;
}

const Section& driver() { return description().driver; }
const std::vector<Section>& cards() { return description().cards; }

void log(const std::string& line) {
  std::ofstream(own_path() + ".log", std::ios::app) << line + "\n";
}

void require(bool holds, const std::string& rule) {
  if (holds) return;
  log("BREACH: " + rule);
  std::abort();
}

std::optional<ze_result_t> misbehave(const char* function, const Section* card) {
  const Section& section = card != nullptr && card->lines.contains(function) ? *card : driver();
  const std::string fault = section.text(function);
  if (fault.empty()) return std::nullopt;
  if (fault == "crash") std::raise(SIGSEGV);
  if (fault == "exit") std::exit(0);
  if (fault == "hang") {
    std::signal(SIGTERM, SIG_IGN);
    for (;;) pause();
  }
  if (fault == "print") {
    for (std::FILE* stream : {stdout, stderr})
      std::fputs(std::string(1 << 20, '}').c_str(), stream);
    return std::nullopt;
  }
  return static_cast<ze_result_t>(section.number(function));
}

}  // namespace fake

// The fake driver's side of script.hpp: its settings, its log and its misbehaviour.
#pragma once

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>
#include <source_location>
#include <string>

namespace sonde::fake {

inline std::map<std::string, std::string> read_settings(const char* variable) {
  const char* path = std::getenv(variable);
  std::ifstream file(path != nullptr ? path : "");
  std::map<std::string, std::string> settings;
  for (std::string name, value; std::getline(file, name, '=') && std::getline(file, value, '\0');) {
    settings[name] = value;
  }
  return settings;
}

inline void append_to_log(const char* variable, const std::string& event) {
  if (const char* path = std::getenv(variable)) std::ofstream(path, std::ios::app) << event + "\n";
}

inline std::string function_at(std::source_location where) {
  std::string name = where.function_name();
  name.erase(name.find('('));
  return name.substr(name.rfind(' ') + 1);
}

// `how` is crash, hang, sleep, exit, exit1, abort, throw, chatter, or the error code to give.
inline unsigned act_out(const std::string& how) {
  if (how == "crash") {
    std::signal(SIGSEGV, SIG_DFL);  // A real driver in the same process may have set a handler.
    std::raise(SIGSEGV);
  }
  if (how == "abort") std::abort();
  if (how.starts_with("exit")) std::exit(how == "exit1" ? 1 : 0);
  if (how == "throw") throw 42;
  if (how == "sleep") sleep(1);
  if (how == "hang") {
    std::signal(SIGTERM, SIG_IGN);
    while (true) pause();
  }
  if (how == "chatter") {
    const std::string noise(1 << 20, '{');
    for (std::FILE* stream : {stdout, stderr}) std::fputs(noise.c_str(), stream);
    std::fflush(nullptr);
  }
  return std::strtoul(how.c_str(), nullptr, 10);
}

}  // namespace sonde::fake

// Puts a fake driver on a sandbox's library path, and tells it what to play.
#pragma once

#include <map>
#include <string>

#include "support/sandbox.hpp"

namespace sonde::test {

class DriverScript {
 public:
  using Settings = std::map<std::string, std::string>;

  // The driver finds its files by the variables NAME_SETTINGS and NAME_LOG.
  DriverScript(Sandbox& sandbox, const std::string& name, const std::string& folder,
               const Settings& settings)
      : sandbox_(sandbox), name_(name) {
    std::string& library_path = sandbox.environment["LD_LIBRARY_PATH"];
    library_path = library_path.empty() ? folder : folder + ":" + library_path;
    sandbox.environment[name + "_SETTINGS"] = sandbox.path() / (name + ".settings");
    sandbox.environment[name + "_LOG"] = sandbox.path() / (name + ".log");
    set(settings);
  }

  // For processes that start afterwards.
  void set(const Settings& changes) {
    for (const auto& [name, value] : changes) settings_[name] = value;
    std::string text;
    for (const auto& [name, value] : settings_) {
      text.append(name).append("=").append(value).push_back('\0');
    }
    sandbox_.write(name_ + ".settings", text);
  }

  // What has happened since the last call, a line each.
  std::string take_log() const {
    std::string text = read_file(sandbox_.path() / (name_ + ".log"));
    sandbox_.write(name_ + ".log", "");
    return text;
  }

 private:
  Sandbox& sandbox_;
  std::string name_;
  Settings settings_;
};

}  // namespace sonde::test

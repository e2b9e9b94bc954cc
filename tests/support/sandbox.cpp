#include "support/sandbox.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>

#include <atomic>
#include <boost/json.hpp>
#include <fstream>
#include <sstream>

namespace sonde::test {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::optional<fs::path> existing(const std::string& folder, const std::string& name) {
  fs::path path = fs::path(folder) / name;
  if (folder.empty() || !fs::exists(path)) return std::nullopt;
  return path;
}

boost::json::value row_where(const boost::json::value& rows, std::string_view field,
                             std::string_view wanted) {
  for (const auto& row : rows.as_array()) {
    if (row.at(field).as_string() == wanted) return row;
  }
  return nullptr;
}

boost::json::value value_in(const boost::json::value& table, std::string_view key) {
  const auto* found = table.as_object().if_contains(key);
  return found != nullptr ? found->at("value") : nullptr;
}

}  // namespace

boost::json::value Outcome::json() const { return boost::json::parse(out); }

Sandbox::Sandbox() {
  std::string pattern = fs::temp_directory_path() / "sonde-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  path_ = pattern;
  environment = {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                 {"HOME", path_},
                 {"XDG_RUNTIME_DIR", path_},
                 {"SONDE_CACHE_DIR", path_ / "cache"},
                 {"SONDE_DATA_DIR", path_ / "data"}};
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Sandbox::write(const std::string& name, const std::string& content) const {
  const fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

Outcome Sandbox::run(const std::vector<std::string>& command) const {
  static std::atomic<int> runs = 0;
  const std::string streams = path_ / ("run" + std::to_string(++runs));
  const std::string out = streams + ".out";
  const std::string err = streams + ".err";
  std::vector<std::string> arguments = command;
  std::vector<std::string> settings;
  for (const auto& [name, value] : environment)
    settings.emplace_back(name).append("=").append(value);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, err.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr,
                                 pointers_to(arguments).data(), pointers_to(settings).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err)};
}

Outcome Sandbox::sonde(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), built("bin/sonde"));
  return run(arguments);
}

boost::json::value Sandbox::json(std::vector<std::string> arguments) const {
  arguments.emplace_back("--json");
  const Outcome outcome = sonde(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err << outcome.out.substr(0, 4000);
  return outcome.json();
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string built(const std::string& name) { return SONDE_BUILD_DIR "/" + name; }

std::string source(const std::string& name) { return SONDE_SOURCE_DIR "/" + name; }

std::optional<fs::path> recorded(const std::string& name) {
  const char* folder = std::getenv("SONDE_SHARED_DIR");
  return existing(folder != nullptr ? folder : SONDE_SOURCE_DIR "/../shared", name);
}

std::optional<fs::path> extra(const std::string& name) { return existing(SONDE_EXTRAS_DIR, name); }

boost::json::value device_in(const boost::json::value& answer, std::string_view id) {
  return row_where(answer.at("devices"), "id", id);
}

boost::json::value backend_in(const boost::json::value& answer, std::string_view name) {
  return row_where(answer.at("backends"), "name", name);
}

boost::json::value property_of(const boost::json::value& device, std::string_view key) {
  return value_in(device.at("properties"), key);
}

boost::json::value measurement_of(const boost::json::value& device, std::string_view name) {
  return value_in(device.at("measurements"), name);
}

}  // namespace sonde::test

#pragma once

#include <gmock/gmock.h>

#include <boost/json.hpp>
#include <chrono>
#include <thread>

#include "support/fake_plugin.hpp"

namespace sonde::test {

using boost::json::value;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline std::string text_of(const value& text) {
  return text.is_string() ? std::string(text.get_string()) : boost::json::serialize(text);
}

// One field of each row.
inline std::vector<std::string> column(const value& rows, std::string_view field) {
  std::vector<std::string> texts;
  for (const value& row : rows.as_array()) texts.push_back(text_of(row.at(field)));
  return texts;
}

inline std::vector<std::string> ids_in(const value& answer) {
  return column(answer.at("devices"), "id");
}

inline std::string state_of(const value& answer, std::string_view backend) {
  return text_of(backend_in(answer, backend).at("state"));
}

inline std::string problems_of(const value& answer, std::string_view backend) {
  return text_of(backend_in(answer, backend).at("problems"));
}

// 0 if there is none.
inline double figure_of(const value& answer, std::string_view id, std::string_view ceiling) {
  const value figure = measurement_of(device_in(answer, id), ceiling);
  return figure.is_null() ? 0 : figure.to_number<double>();
}

inline auto about(double figure) { return testing::DoubleNear(figure, 1e-6 * figure); }

// Whether it comes true within a time that even a loaded machine needs no more than.
template <class Condition>
bool eventually(Condition condition) {
  for (int tries = 0; tries < 6000 && !condition(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return condition();
}

// A process that has ended counts as gone, even if nobody has reaped it.
inline bool is_running(int process) {
  const std::string state = read_file("/proc/" + std::to_string(process) + "/stat");
  return !state.empty() && !contains(state, ") Z ");
}

inline std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, missing)) {
    if (entry.is_regular_file()) files.push_back(entry);
  }
  return files;
}

inline std::ptrdiff_t entries_in(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

// Runs shell commands, in which "$0" is the built command.
inline Outcome shell(const Sandbox& sandbox, const std::string& commands) {
  return sandbox.run({"sh", "-c", commands, built("bin/sonde")});
}

}  // namespace sonde::test

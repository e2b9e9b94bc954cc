#include "cache/stored_json.hpp"

#include <sonde/plugin.h>

#include "platform/files.hpp"

namespace sonde {

bool read_cached(const std::string& path, const platform::LogSink& log,
                 const std::function<void(const json::value&)>& read) {
  const std::optional<std::string> text = platform::read_file(path, max_cache_file_bytes + 1);
  if (!text) return false;
  try {
    if (text->size() > max_cache_file_bytes) throw std::length_error("it is larger than 16 MiB");
    const json::value content = parse_json(*text);
    if (number_at<int>(content, "format") != format_version) return false;
    read(content);
    return true;
  } catch (const std::exception& error) {
    if (log) log(SONDE_LOG_WARNING, path + " is damaged, and will be replaced: " + error.what());
    return false;
  }
}

void write_cached(const std::string& path, const platform::LogSink& log, json::value content) {
  if (path.empty()) return;
  try {
    content.as_object()["format"] = format_version;
    platform::write_file(path, json_text(content));
  } catch (const std::system_error& error) {
    if (log) log(SONDE_LOG_WARNING, error.what());
  }
}

}  // namespace sonde

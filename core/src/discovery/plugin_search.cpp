#include "discovery/plugin_search.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "model/text.hpp"
#include "platform/files.hpp"

namespace sonde {
namespace {

std::string stem_of(std::string_view name) {
  name.remove_suffix(3);
  for (const std::string_view prefix : {"lib", "sonde-", "sonde_"}) {
    if (name.starts_with(prefix) && name != prefix) name.remove_prefix(prefix.size());
  }
  return clean_text(lower_case(name).c_str());
}

void add_files_in(const std::string& folder, const platform::FileInfo& about_folder, bool trusted,
                  std::vector<Candidate>& found) {
  for (const std::string& name : platform::names_in(folder)) {
    if (!name.ends_with(".so") || name.starts_with('.')) continue;
    Candidate candidate{{(std::filesystem::path(folder) / name).native()}, stem_of(name)};
    const auto about = platform::file_info(candidate.source.path);
    if (about && about->is_folder) continue;
    if (!about) {
      candidate.refusal = "it cannot be read";
    } else if (!trusted && (about->anyone_can_write || about_folder.anyone_can_write)) {
      candidate.refusal = std::string("anyone can write to ") +
                          (about->anyone_can_write ? "it" : "its folder") +
                          "; a plugin is code, so use chmod o-w";
    } else {
      candidate.stamp = about->stamp;
    }
    found.push_back(std::move(candidate));
  }
}

}  // namespace

std::vector<Candidate> find_plugins(const Settings& settings) {
  std::vector<Candidate> found;
  found.reserve(settings.in_process_plugins.size());
  found.reserve(settings.in_process_plugins.size());
  for (const sonde_plugin_entry_fn entry : settings.in_process_plugins) {
    found.push_back({{"(in process)", entry}, "in-process-" + std::to_string(found.size())});
  }
  std::set<std::string> seen;
  for (const std::string& folder : settings.plugin_folders) {
    const auto about = platform::file_info(folder);
    if (!about || !seen.insert(about->stamp).second) continue;
    std::error_code ignored;
    add_files_in(std::filesystem::absolute(folder, ignored), *about,
                 folder == settings.installed_plugins, found);
  }

  // Where the files' names say which ones are wanted, the others need not be loaded to ask theirs.
  const auto has_file = [&](const std::string& name) {
    return std::ranges::count(found, name, &Candidate::stem) > 0;
  };
  if (!settings.backends.empty() && std::ranges::all_of(settings.backends, has_file)) {
    std::erase_if(found, [&](const Candidate& candidate) {
      return candidate.source.entry == nullptr &&
             std::ranges::count(settings.backends, candidate.stem) == 0;
    });
  }
  return found;
}

}  // namespace sonde

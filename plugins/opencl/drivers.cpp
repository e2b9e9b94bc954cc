// Linux has two loaders. ocl-icd takes a folder, an .icd file or a library in OCL_ICD_VENDORS.
// Khronos's takes only a folder there, and adds the libraries in OCL_ICD_FILENAMES.
#include "drivers.hpp"

#include <algorithm>
#include <filesystem>
#include <sonde/probing.hpp>
#include <sstream>

#include "api.hpp"

namespace sonde::opencl {
namespace {

namespace fs = std::filesystem;

// Each loader heeds one of the two settings, and finds nothing through the other.
Driver isolated(const std::string& name, const std::string& for_ocl_icd,
                const std::string& library) {
  const std::string hiding =
      name.ends_with(".icd") ? "set OCL_ICD_VENDORS to a folder with copies of the other .icd files"
                             : "take it out of OCL_ICD_VENDORS and OCL_ICD_FILENAMES";
  return {name,
          library,
          {"OCL_ICD_VENDORS=" + for_ocl_icd, "OCL_ICD_FILENAMES=" + library,
           SONDE_PART_HIDING "=" + hiding}};
}

Driver from_icd_file(plugin::Report& report, const std::string& path) {
  report.depends_on_file(path);
  const std::string text = plugin::read_text(path).value_or("");
  return isolated(path, path, text.substr(0, text.find_first_of("\r\n")));
}

std::vector<Driver> from_folder(plugin::Report& report, const std::string& folder) {
  report.depends_on_folder(folder);
  std::vector<Driver> drivers;
  std::error_code unreadable;
  for (const fs::path& path : fs::directory_iterator(folder, unreadable)) {
    if (path.extension() == ".icd") drivers.push_back(from_icd_file(report, path));
  }
  std::ranges::sort(drivers, {}, &Driver::name);
  return drivers;
}

std::vector<Driver> from_vendors_setting(plugin::Report& report) {
  std::string folder = report.depends_on_variable("OPENCL_VENDOR_PATH").value_or("");
  if (folder.empty()) folder = "/etc/OpenCL/vendors";
  const std::string setting = report.depends_on_variable("OCL_ICD_VENDORS").value_or("");
  std::error_code missing;
  if (setting.empty()) return from_folder(report, folder);
  if (fs::is_directory(setting, missing)) return from_folder(report, setting);
  if (!setting.ends_with(".icd")) {
    report.depends_on_file(setting);  // It may become a folder.
    return {isolated(setting, setting, setting)};
  }
  const fs::path installed = fs::path(folder) / setting;
  const bool bare_name = setting.find('/') == std::string::npos;
  return {from_icd_file(
      report, bare_name && fs::exists(installed, missing) ? installed.string() : setting)};
}

}  // namespace

std::vector<Driver> find_drivers(plugin::Report& report) {
  if (!loader_has_drivers) return {{loader_name, loader_name, {}}};
  std::vector<Driver> drivers = from_vendors_setting(report);
  std::istringstream added(report.depends_on_variable("OCL_ICD_FILENAMES").value_or(""));
  for (std::string library; std::getline(added, library, ':');) {
    if (library.empty() || std::ranges::count(drivers, library, &Driver::library) > 0) continue;
    drivers.push_back(isolated(library, "/dev/null", library));
  }
  return drivers;
}

}  // namespace sonde::opencl

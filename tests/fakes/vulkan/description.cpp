#include "description.hpp"

#include <cstdlib>
#include <sstream>

namespace sonde::fake {

std::size_t VulkanFields::count(const std::string& name) const {
  return values.contains(name) ? values.at(name).size() : 0;
}

std::string VulkanFields::text(const std::string& name, std::size_t index) const {
  return index < count(name) ? values.at(name)[index] : "";
}

std::uint64_t VulkanFields::number(const std::string& name, std::size_t index) const {
  const std::string value = text(name, index);
  if (value == "true") return 1;
  char* end = nullptr;
  const std::uint64_t leading = std::strtoull(value.c_str(), &end, 0);
  // A version or a name has its number after it: "1.4.312 (4211000)".
  const std::size_t bracket = value.find('(');
  if (*end == ' ' || bracket == std::string::npos) return leading;
  return std::strtoull(&value[bracket + 1], nullptr, 0);
}

std::vector<VulkanFields> parse_vulkaninfo(const std::string& text) {
  std::vector<VulkanFields> sections(1);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name;
    std::string sign;
    std::string value;
    std::getline(words >> name >> sign >> std::ws, value);
    auto& [values, extensions] = sections.back();
    if (sign == "=") {
      values[name].push_back(value);
      if (name == "size") values["local"].emplace_back("0");
    } else if (name == "MEMORY_HEAP_DEVICE_LOCAL_BIT") {
      values["local"].back() = "1";
    } else if (name == "maxComputeWorkGroupCount:") {
      lines >> values["maxComputeWorkGroupCount"].emplace_back();
    } else if (value.starts_with("extension revision")) {
      extensions[name] = std::stoul(value.substr(value.rfind(' ')));
    } else if (name.starts_with("GPU") && name.ends_with(':') && sign.empty()) {
      sections.emplace_back();
    }
  }
  return sections;
}

}  // namespace sonde::fake

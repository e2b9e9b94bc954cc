#include "commands.hpp"

namespace sonde::cli {

std::string page_of(Registry& registry) {
  return "<!doctype html><title>Sonde</title><p>" +
         std::to_string(registry.machine()->devices.size()) + " devices\n";
}

}  // namespace sonde::cli

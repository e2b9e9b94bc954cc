#include "commands.hpp"

namespace sonde::cli {

json::value snapshot_of(Registry& registry) { return to_json(*registry.machine()); }

}  // namespace sonde::cli

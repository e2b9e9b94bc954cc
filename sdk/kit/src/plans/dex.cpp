#include "plans.hpp"

namespace sonde::kit {

std::vector<PortableOperation> dex_plans() { return {}; }

}  // namespace sonde::kit

#include "plans.hpp"

namespace sonde::kit {

std::vector<PortableOperation> ml_plans() { return {}; }

}  // namespace sonde::kit

#include "plans.hpp"

namespace sonde::kit {

std::vector<PortableOperation> zk_plans() { return {}; }

}  // namespace sonde::kit

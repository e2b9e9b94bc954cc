#include "plans.hpp"

namespace sonde::kit {

std::vector<PortableOperation> crypto_plans() { return {}; }

}  // namespace sonde::kit

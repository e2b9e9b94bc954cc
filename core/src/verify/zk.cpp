#include "verify/reference.hpp"

namespace sonde::verify {

std::vector<Reference> zk_references() { return {}; }

}  // namespace sonde::verify

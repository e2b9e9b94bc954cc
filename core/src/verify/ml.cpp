#include "verify/reference.hpp"

namespace sonde::verify {

std::vector<Reference> ml_references() { return {}; }

}  // namespace sonde::verify

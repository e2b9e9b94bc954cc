#include "verify/reference.hpp"

namespace sonde::verify {

std::vector<Reference> crypto_references() { return {}; }

}  // namespace sonde::verify

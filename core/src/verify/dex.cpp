#include "verify/reference.hpp"

namespace sonde::verify {

std::vector<Reference> dex_references() { return {}; }

}  // namespace sonde::verify

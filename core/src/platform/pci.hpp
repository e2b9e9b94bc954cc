#pragma once

#include <sonde/diagnosis.hpp>

namespace sonde::platform {

// By address, under SONDE_SYSROOT. None if the bus cannot be read.
std::vector<PciCard> pci_cards();

}  // namespace sonde::platform

// What follows from a card's compute capability: its data types and its theoretical peaks.
#pragma once

#include <sonde/data_type.hpp>
#include <sonde/probing.hpp>

#include "cards.hpp"

namespace sonde::cuda {

plugin::TypeSupport support_for(const Card& card, DataType type);

// The types, the features that they imply, and the peak rate of each.
void report_architecture(plugin::Report& report, const Card& card);

}  // namespace sonde::cuda

// What the commands that predict, choose and compare have in common.
#pragma once

#include "commands.hpp"

namespace sonde::cli {

// The seconds for measuring what is lacking.
double budget_of(const Arguments& arguments);

// A name that is neither in the catalogue nor in any record is a typing mistake: InputError.
void require_known(Registry& registry, const std::string& operation);
// With the type, shape and implementation that were typed. The operation may be a recorded one.
Case typed_case(const Call& call, const std::string& operation);

// Names the recorded data that a decision had to do without.
void remark_on_unread_records(const Call& call);

// What "auto" stands for.
std::string best_device(Registry& registry);

}  // namespace sonde::cli

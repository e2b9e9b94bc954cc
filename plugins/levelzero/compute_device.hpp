#pragma once

#include <sonde/kit/case_list.hpp>

#include "context.hpp"

namespace sonde::levelzero {

std::unique_ptr<plugin::Device> open_device(const plugin::DeviceOptions& options);

// The matrix.* ceilings.
void add_matrix_cases(kit::CaseList& cases, const Device& device);
// transfer.peer, if there is a peer. The context must outlive the cases.
void add_peer_case(kit::CaseList& cases, const Context& context, std::uint64_t memory_bytes);

}  // namespace sonde::levelzero

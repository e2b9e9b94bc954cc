// What the portable kernels cannot say. Each part offers its cases and opens them.
#pragma once

#include <sonde/kit/plan.hpp>

#include "device.hpp"

namespace sonde::cuda {

using Offers = std::vector<plugin::Offer>;
using OpenBench = std::unique_ptr<plugin::Bench>;

// The matrix.TYPE ceilings.
Offers matrix_offers(const Card& card);
OpenBench open_matrix(const Card& card, kit::Workbench& workbench, const Case& wanted);

// transfer.peer.
Offers peer_offers(const CudaDevice& device, std::uint64_t memory_bytes);
OpenBench open_peer(CudaDevice& device, kit::Workbench& workbench, const Case& wanted);

// matmul. The library is large, so only opening a case loads it.
Offers cublaslt_offers(const Card& card);
OpenBench open_cublaslt(CudaDevice& device, kit::Workbench& workbench, const Case& wanted);

}  // namespace sonde::cuda

// The catalogue's rows, one function for each family.
#pragma once

#include <sonde/operations.hpp>
#include <vector>

namespace sonde::catalogue {

std::vector<Operation> ml_operations();
std::vector<Operation> crypto_operations();
std::vector<Operation> dex_operations();
std::vector<Operation> zk_operations();
std::vector<Operation> ceiling_workloads();

// The product of the numbers, as a count of work.
template <class... Numbers>
double work(Numbers... numbers) {
  return (static_cast<double>(numbers) * ...);
}

}  // namespace sonde::catalogue

#include <cblas.h>
#include <unistd.h>

#include <iostream>
#include <limits>
#include <system_error>

#include "peers.hpp"

namespace sonde::peers {
namespace {

class OpenBlasBench : public cpu::OperationBench {
 public:
  OpenBlasBench(cpu::Context& context, const Case& wanted)
      : OperationBench(context, wanted, {.uses_team = false}) {}

 private:
  template <class Real>
  void multiply(const cpu::BufferSet& set, auto gemm) const {
    const blasint m = wanted().shape[0];
    const blasint n = wanted().shape[1];
    const blasint k = wanted().shape[2];
    gemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, set.in<Real>(0), k, set.in<Real>(1),
         k, 0, set.out<Real>(), n);
  }

  void step(const cpu::BufferSet& set) override {
    if (wanted().type == DataType::f32) return multiply<float>(set, cblas_sgemm);
    multiply<double>(set, cblas_dgemm);
  }
};

}  // namespace

void restart_for_best_openblas(char** arguments) {
  const cpu::Isa isa = cpu::host_isa();
  const std::string best = isa.has_avx512() ? "SkylakeX" : "Haswell";
  const char* named = std::getenv("OPENBLAS_CORETYPE");
  if (!isa.has_avx2() || (named != nullptr && named == best)) return;
  setenv("OPENBLAS_CORETYPE", best.c_str(), 1);
  execv("/proc/self/exe", arguments);
  throw std::system_error(errno, std::generic_category(), "starting again");
}

std::unique_ptr<plugin::Bench> open_openblas(cpu::Context& context, const Case& wanted) {
  if (wanted.operation != "matmul" ||
      (wanted.type != DataType::f32 && wanted.type != DataType::f64)) {
    throw std::invalid_argument("openblas times matmul in f32 or f64");
  }
  if (std::ranges::max(wanted.shape) > std::numeric_limits<blasint>::max()) {
    throw std::invalid_argument("a dimension is too large for OpenBLAS's integers");
  }
  openblas_set_num_threads(static_cast<int>(context.team.size()));
  std::cerr << "OpenBLAS kernels: " << openblas_get_corename() << '\n';
  return std::make_unique<OpenBlasBench>(context, wanted);
}

}  // namespace sonde::peers

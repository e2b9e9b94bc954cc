// matmul through cuBLASLt, with the algorithm that its heuristic puts first.
#include "api/cublaslt.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "architecture.hpp"
#include "own_cases.hpp"

namespace sonde::cuda {
namespace {

// A library of a newer major version than the driver's cannot run.
std::vector<std::string> cublaslt_names(int driver_version) {
  std::vector<std::string> names;
  for (int major = std::max(driver_version / 1000, 11); major >= 11; --major) {
    names.push_back("libcublasLt.so." + std::to_string(major));
  }
  return names;
}

struct CublasLt {
  plugin::Library library;

  SONDE_REQUIRED(cublasLtCreate);
  SONDE_REQUIRED(cublasLtDestroy);
  SONDE_REQUIRED(cublasLtMatmulDescCreate);
  SONDE_REQUIRED(cublasLtMatmulDescDestroy);
  SONDE_REQUIRED(cublasLtMatmulDescSetAttribute);
  SONDE_REQUIRED(cublasLtMatrixLayoutCreate);
  SONDE_REQUIRED(cublasLtMatrixLayoutDestroy);
  SONDE_REQUIRED(cublasLtMatmulPreferenceCreate);
  SONDE_REQUIRED(cublasLtMatmulPreferenceDestroy);
  SONDE_REQUIRED(cublasLtMatmulPreferenceSetAttribute);
  SONDE_REQUIRED(cublasLtMatmulAlgoGetHeuristic);
  SONDE_REQUIRED(cublasLtMatmul);
};

CublasLt load_cublaslt(const Driver& driver) {
  try {
    return {plugin::Library(cublaslt_names(driver.version()))};
  } catch (const PluginError& error) {
    throw PluginError(SONDE_UNSUPPORTED, error.what());  // It costs only its own results.
  }
}

void check_cublaslt(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) {
    throw PluginError(SONDE_UNSUPPORTED, "cuBLASLt has no kernel for this type and shape");
  }
  throw PluginError(status == CUBLAS_STATUS_ALLOC_FAILED ? SONDE_NO_MEMORY : SONDE_FAILED,
                    "cuBLASLt failed with status " + std::to_string(status));
}

struct LibraryType {
  DataType type;
  cudaDataType_t stored;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;  // Which never rounds f32 to tf32.
  cudaDataType_t scale = CUDA_R_32F;
  std::uint64_t one = std::bit_cast<std::uint32_t>(1.0F);  // In the scale's type.
};

constexpr auto library_types = std::to_array<LibraryType>({
    {DataType::f32, CUDA_R_32F},
    {DataType::tf32, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
    {DataType::f16, CUDA_R_16F},
    {DataType::bf16, CUDA_R_16BF},
    {DataType::fp8, CUDA_R_8F_E4M3},
    {DataType::f64, CUDA_R_64F, CUBLAS_COMPUTE_64F, CUDA_R_64F, std::bit_cast<std::uint64_t>(1.0)},
    {DataType::i8, CUDA_R_8I, CUBLAS_COMPUTE_32I, CUDA_R_32I, 1},
    {DataType::i32, CUDA_R_32I},  // Only as an output.
});

const LibraryType* library_type(DataType type) {
  const auto* found = std::ranges::find(library_types, type, &LibraryType::type);
  return found == library_types.end() ? nullptr : found;
}

// The library is column-major, so it computes the transpose of the catalogue's out = A * B^T:
// its first operand is B, as K by N and transposed, and its second is A, as K by M.
class CublasLtBench : public plugin::Bench {
 public:
  CublasLtBench(CudaDevice& device, kit::Workbench& workbench, const Case& wanted)
      : lt_(load_cublaslt(device.context().cuda)),
        context_(device.context()),
        stream_(device.stream()),
        workbench_(workbench),
        type_(*library_type(wanted.type)),
        buffers_(workbench, wanted),
        timer_(stream_, [this](std::uint32_t set) { enqueue(set); }) {
    const Context::Scope scope(context_);
    check_cublaslt(lt_.cublasLtCreate(handle_.out()));
    describe(wanted.shape[0], wanted.shape[1], wanted.shape[2]);
    choose_algorithm();
    if (choice_.workspaceSize > 0) workspace_ = pointer_to(buffers_.scratch(choice_.workspaceSize));
    for (std::uint32_t set = 0; set < buffers_.sets(); ++set) {
      operands_.push_back({pointer_to(buffers_.input(1, set)), pointer_to(buffers_.input(0, set)),
                           pointer_to(buffers_.output(set))});
    }
    stream_.finish([&] { enqueue(0); });  // The first call loads the kernel.
  }

  double run(std::uint32_t iterations) override {
    std::vector<std::uint32_t> sets(iterations);
    for (std::uint32_t& set : sets) set = last_set_ = (last_set_ + 1) % buffers_.sets();
    return timer_.time(sets);
  }

  void read(std::uint64_t offset, std::span<std::byte> to) override {
    workbench_.read(*buffers_.output(last_set_), offset, to);
  }

 private:
  static void* pointer_to(kit::Buffer* buffer) { return std::bit_cast<void*>(address_of(*buffer)); }

  void describe(std::uint64_t m, std::uint64_t n, std::uint64_t k) {
    check_cublaslt(lt_.cublasLtMatmulDescCreate(product_.out(), type_.compute, type_.scale));
    const std::int32_t transposed = CUBLAS_OP_T;
    check_cublaslt(lt_.cublasLtMatmulDescSetAttribute(product_.get(), CUBLASLT_MATMUL_DESC_TRANSA,
                                                      &transposed, sizeof transposed));
    const auto dense = [&](Owned<cublasLtMatrixLayout_t>& layout, cudaDataType_t type,
                           std::uint64_t rows, std::uint64_t columns) {
      check_cublaslt(lt_.cublasLtMatrixLayoutCreate(layout.out(), type, rows, columns,
                                                    static_cast<std::int64_t>(rows)));
    };
    dense(first_, type_.stored, k, n);
    dense(second_, type_.stored, k, m);
    dense(result_, library_type(buffers_.layout().output.type)->stored, n, m);
  }

  void choose_algorithm() {
    Owned<cublasLtMatmulPreference_t> preference(context_, lt_.cublasLtMatmulPreferenceDestroy);
    check_cublaslt(lt_.cublasLtMatmulPreferenceCreate(preference.out()));
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      check_cublaslt(lt_.cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value,
                                                              sizeof value));
    };
    const std::uint64_t spare =
        workbench_.memory_bytes() - buffers_.sets() * buffers_.layout().footprint();
    // NVIDIA's advice for Hopper and later.
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::min<std::uint64_t>(32 << 20, spare));
    if (info(buffers_.layout().output.type).bits < 32) {  // No partial sums in a narrow type.
      prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
             std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    }
    int found = 0;
    check_cublaslt(lt_.cublasLtMatmulAlgoGetHeuristic(handle_.get(), product_.get(), first_.get(),
                                                      second_.get(), result_.get(), result_.get(),
                                                      preference.get(), 1, &choice_, &found));
    check_cublaslt(found > 0 ? choice_.state : CUBLAS_STATUS_NOT_SUPPORTED);
  }

  void enqueue(std::uint32_t set) {
    constexpr std::uint64_t zero = 0;
    const auto [first, second, result] = operands_[set];
    check_cublaslt(lt_.cublasLtMatmul(handle_.get(), product_.get(), &type_.one, first,
                                      first_.get(), second, second_.get(), &zero, result,
                                      result_.get(), result, result_.get(), &choice_.algo,
                                      workspace_, choice_.workspaceSize, stream_.handle()));
  }

  CublasLt lt_;
  const Context& context_;
  Stream& stream_;
  kit::Workbench& workbench_;
  const LibraryType& type_;
  kit::CaseBuffers buffers_;
  Owned<cublasLtHandle_t> handle_{context_, lt_.cublasLtDestroy};
  Owned<cublasLtMatmulDesc_t> product_{context_, lt_.cublasLtMatmulDescDestroy};
  Owned<cublasLtMatrixLayout_t> first_{context_, lt_.cublasLtMatrixLayoutDestroy};
  Owned<cublasLtMatrixLayout_t> second_{context_, lt_.cublasLtMatrixLayoutDestroy};
  Owned<cublasLtMatrixLayout_t> result_{context_, lt_.cublasLtMatrixLayoutDestroy};
  cublasLtMatmulHeuristicResult_t choice_{};
  void* workspace_ = nullptr;
  std::vector<std::array<void*, 3>> operands_;  // Of each set.
  std::uint32_t last_set_ = 0;
  StepTimer<std::uint32_t> timer_;
};

}  // namespace

Offers cublaslt_offers(const Card& card) {
  Offers offers;
  for (const DataType type : find_operation("matmul")->types) {
    if (library_type(type) != nullptr && support_for(card, type) >= plugin::TypeSupport::native) {
      offers.push_back({"", {"matmul", type, {}, "cublaslt"}});
    }
  }
  return offers;
}

OpenBench open_cublaslt(CudaDevice& device, kit::Workbench& workbench, const Case& wanted) {
  return std::make_unique<CublasLtBench>(device, workbench, wanted);
}

}  // namespace sonde::cuda

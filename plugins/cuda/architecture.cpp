#include "architecture.hpp"

#include <algorithm>
#include <array>

namespace sonde::cuda {
namespace {

using plugin::TypeSupport;

// Dense multiply-adds per multiprocessor per clock, summed in f32 or wider; 0 is none or unknown.
// From the CUDA programming guide's throughput table and NVIDIA's whitepapers and datasheets.
struct Architecture {
  int capability;
  std::string_view family;
  int f32, f64, f16;
  int matrix_f16, matrix_tf32, matrix_i8, matrix_fp8, matrix_f64;
  // Hopper's datasheets rate its narrow matrix types at a lower clock than the driver reports.
  double matrix_clock_share = 1;
};

// clang-format off
constexpr auto architectures = std::to_array<Architecture>({
    //                  vector          matrix
    //                  f32  f64  f16   f16   tf32  i8    fp8   f64
    {70,  "Volta",       64, 32,  128,  512,  0,    0,    0,    0},
    {75,  "Turing",      64, 2,   128,  512,  0,    1024, 0,    0},
    {80,  "Ampere",      64, 32,  256,  1024, 512,  2048, 0,    64},
    {86,  "Ampere",     128, 2,   128,  512,  256,  1024, 0,    0},
    {87,  "Ampere",     128, 2,   256,  1024, 512,  2048, 0,    0},
    {89,  "Ada",        128, 2,   128,  512,  256,  1024, 1024, 0},
    {90,  "Hopper",     128, 64,  256,  2048, 1024, 4096, 4096, 128, 1830.0 / 1980},
    {100, "Blackwell",  128, 64,  0,    4096, 2048, 8192, 8192, 64},
    {103, "Blackwell",  128, 2,   0,    4096, 2048, 0,    8192, 0},
    {110, "Blackwell",  128, 0,   0,    4096, 0,    0,    8192, 0},
    {120, "Blackwell",  128, 2,   128,  512,  256,  1024, 1024, 0},
    {121, "Blackwell",  128, 2,   128,  512,  256,  1024, 1024, 0},
});
// clang-format on

const Architecture* architecture_of(const Card& card) {
  const auto* found = std::ranges::find(architectures, card.capability, &Architecture::capability);
  return found == architectures.end() ? nullptr : found;
}

bool is_named(const Card& card, std::string_view part) {
  return card.name.find(part) != std::string::npos;
}

// Only their names tell the small Turing chips, which have none, from the rest.
bool has_tensor_cores(const Card& card) {
  constexpr std::array without{"GTX 16", " MX",    " T400",  " T500", " T550",
                               " T600",  " T1000", " T1200", " T2000"};
  if (card.capability != 75) return card.capability >= 70;
  return std::ranges::none_of(without, [&](const char* part) { return is_named(card, part); });
}

void report_types(plugin::Report& report, const Card& card) {
  using enum DataType;
  const auto derive = [&](std::string_view type, TypeSupport support) {
    plugin::report_type(report, type, support, SONDE_DERIVED);
  };
  for (const DataType type : {f64, f32, tf32, f16, bf16, fp8, i8, i16, i32, i64, q4}) {
    derive(name_of(type), support_for(card, type));
  }
  const bool matrix_units = has_tensor_cores(card);
  const bool multiplies_i4 = matrix_units && card.capability >= 75 && card.capability < 90;
  derive("i4", multiplies_i4 ? TypeSupport::matrix : TypeSupport::storage);
  derive("fp4", card.capability >= 100 ? TypeSupport::matrix : TypeSupport::storage);
  report.derive(SONDE_KEY_MATRIX_UNITS, matrix_units);
  report.derive(SONDE_KEY_MIXED_PRECISION, support_for(card, f16) >= TypeSupport::native);
}

void report_peaks(plugin::Report& report, const Card& card, const Architecture& rates) {
  using enum DataType;
  const double clock = 1e3 * card.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE).value_or(0);
  const auto peak = [&](const char* units, DataType type, double per_clock) {
    const double rate = 2 * per_clock * card.units * clock;
    if (rate > 0)
      report.derive(std::string(SONDE_KEY_THEORY).append(units).append(name_of(type)), rate);
  };
  peak(SONDE_CEILING_COMPUTE, f32, rates.f32);
  peak(SONDE_CEILING_COMPUTE, f64, rates.f64);
  peak(SONDE_CEILING_COMPUTE, f16, rates.f16);

  // A GeForce sums floats in f32 at half the rate of the same chip under another brand.
  const double floats = rates.matrix_clock_share * (is_named(card, "GeForce") ? 0.5 : 1);
  for (const auto& [type, per_clock] : {std::pair{f16, rates.matrix_f16 * floats},
                                        {bf16, rates.matrix_f16 * floats},
                                        {tf32, rates.matrix_tf32 * floats},
                                        {fp8, rates.matrix_fp8 * floats},
                                        {i8, rates.matrix_i8 * rates.matrix_clock_share},
                                        {f64, rates.matrix_f64}}) {
    if (support_for(card, type) == TypeSupport::matrix) peak(SONDE_CEILING_MATRIX, type, per_clock);
  }
}

}  // namespace

TypeSupport support_for(const Card& card, DataType type) {
  using enum TypeSupport;
  const auto matrix_from = [&](int capability, TypeSupport otherwise) {
    return card.capability >= capability && has_tensor_cores(card) ? matrix : otherwise;
  };
  switch (type) {
    case DataType::f64: {
      // Every card since Ampere takes the instruction, but few have units for it.
      const Architecture* rates = architecture_of(card);
      return rates != nullptr && rates->matrix_f64 > 0 ? matrix : native;
    }
    case DataType::f32:
    case DataType::i16:
    case DataType::i32:
    case DataType::i64: return native;
    case DataType::tf32: return matrix_from(80, none);
    case DataType::f16: return matrix_from(70, card.capability >= 53 ? native : storage);
    case DataType::bf16: return matrix_from(80, storage);
    case DataType::fp8: return matrix_from(89, storage);
    case DataType::i8:
    case DataType::u8: return matrix_from(72, card.capability >= 61 ? native : emulated);
    default: return emulated;
  }
}

void report_architecture(plugin::Report& report, const Card& card) {
  report.set(SONDE_KEY_ARCHITECTURE, "sm_" + std::to_string(card.capability));
  report.set("cuda.compute_capability",
             std::to_string(card.capability / 10) + "." + std::to_string(card.capability % 10));
  report_types(report, card);
  if (const Architecture* rates = architecture_of(card)) {
    report.derive("cuda.family", rates->family);
    report_peaks(report, card, *rates);
  }
}

}  // namespace sonde::cuda

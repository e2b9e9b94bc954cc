// The catalogue: every operation's shape, types, buffers and counts, defined once for plugins and
// for the host that checks them. docs/operations.md and docs/ceilings.md give their meanings.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <sonde/data_type.hpp>
#include <sonde/inputs.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sonde {

using Shape = std::vector<std::uint64_t>;
// What a case says beyond its shape, such as a convolution's stride.
using Attributes = std::map<std::string, std::uint64_t, std::less<>>;

// Every operation has this attribute. If it is 1, each run's data comes from memory, even where a
// cache could hold it.
inline constexpr std::string_view cold_attribute = "cold";

// `batch` products of M by K with K by N.
struct MatrixProduct {
  std::uint64_t batch = 0, m = 0, n = 0, k = 0;
};

struct Layout {
  std::vector<BufferLayout> inputs;  // An input's position is its `buffer` number.
  BufferLayout output;
  double operations = 0;  // In one iteration.
  double bytes = 0;       // The least that one iteration reads and writes.
  // How many pieces of the work can run in parallel. 0 means one for each output element.
  double pieces = 0;
  // The matrix product that makes up most of its arithmetic, if there is one.
  MatrixProduct product = {};
  // The inputs that a model's layer holds between runs: its weights, or its earlier keys.
  std::uint64_t kept_bytes = 0;
  // The share of `operations` that are products with padding, which some libraries skip.
  double padding_share = 0;
  bool is_cold = false;

  SONDE_FUNCTION std::uint64_t footprint() const;  // The total bytes of all the buffers.
};

enum class Unit : std::uint8_t {
  operations,  // Layout::operations per second.
  bytes,       // Layout::bytes per second.
  seconds,     // For one of Layout::operations.
};

struct Case {
  std::string operation;
  DataType type = DataType::f32;
  Shape shape = {};
  std::string implementation = {};
  std::uint32_t seed = 0;
  Attributes with = {};
  bool has_type = true;  // If false, a plugin's own operation uses its first type.
};

// A case's **sizes** are its shape and then the value of each of its operation's attributes.
struct Attribute {
  std::string_view name;
  std::uint64_t least = 1;
  std::uint64_t most = std::uint64_t{1} << 40;
  // Computes the default value from the sizes before it. If null, the default is `least`.
  std::uint64_t (*usual)(const Shape& sizes) = nullptr;
};

// How an operation's time follows from that of matmul, where only matmul has been timed.
struct MatmulEstimate {
  // The matmul whose time is scaled to this operation's amount of arithmetic.
  MatrixProduct product;
  double slowdown = 1;  // How many times slower that arithmetic runs than in the matmul.
  // The operation nears that rate only when it runs for much longer than this many launches.
  double ramp = 0;
  double further_launches = 0;
  double low = 1, high = 1;  // Nine in ten true times are between these multiples of the estimate.
};

// The shapes to calibrate on.
struct Calibration {
  Shape largest = {};  // The limit for each dimension. Empty means 2^24.
  // Gives a case attributes like those of real models. `below(n)` returns a random number less than
  // n.
  void (*vary)(Case& what, const std::function<std::uint64_t(std::uint64_t n)>& below) = nullptr;
};

// What users count: the product of the shape's first few dimensions.
struct Items {
  std::string_view name = {};  // Empty if they count by Operation::unit.
  std::size_t dimensions = 1;
};

// All that Sonde knows of an operation, apart from its reference and its kernels.
struct Operation {
  std::string_view name;
  // ml, crypto, zk, fhe, lattice or dex. "ceiling" marks the workloads that measure ceilings.
  std::string_view category;
  std::string_view dimensions;  // Their names, joined by 'x': "MxNxK".
  Shape default_shape;          // Empty for a ceiling's workload: each device sizes its own.
  std::vector<DataType> types;  // The first is the default.
  Unit unit = Unit::operations;
  // `sizes` may also be a shape alone. Throws std::invalid_argument if the sizes break one of this
  // operation's rules.
  Layout (*layout)(DataType type, const Shape& sizes) = nullptr;
  // The ceiling that bounds Layout::operations. Empty means compute.TYPE or matrix.TYPE.
  std::string_view bound = {};
  Items items = {};
  std::vector<Attribute> attributes = {};
  Calibration calibration = {};
  MatmulEstimate (*as_matmul)(DataType type, const Shape& sizes) = nullptr;
  bool uses_matrix_units = false;
  // It takes any number of dimensions, of which all but the last are its rows.
  bool has_any_rank = false;
  // It came after release 0.1, so a host or plugin may have an operation of its own by this name.
  bool is_recent = false;
  // Users cannot call its portable kernel, which is only a benchmark, so a library's time is
  // preferred.
  bool libraries_come_first = false;
};

// An operation that a plugin has and the catalogue lacks: SONDE_KEY_OWN has the meanings.
struct OwnOperation {
  std::string name;
  std::string dimensions;
  Shape default_shape;
  std::vector<DataType> types;
  std::string unit = {};
  Attributes attributes = {};
};

SONDE_FUNCTION std::span<const Operation> operations();
SONDE_FUNCTION const Operation* find_operation(std::string_view name);

// The matmul case that represents a device's speed, from which other sums of products are
// estimated. If `product` is empty, the case has no shape.
SONDE_FUNCTION Case product_case(DataType type, const MatrixProduct& product = {});

// These throw std::invalid_argument, naming the cause, for an unknown operation or attribute, or a
// wrong type, shape or value. No dimension is 0, and no buffer has 2^52 elements, so a layout's
// sums cannot wrap.
SONDE_FUNCTION Shape sizes_of(const Case& wanted);
SONDE_FUNCTION Layout layout_of(const Case& wanted);
// A faster overload for callers that already have the sizes.
SONDE_FUNCTION Layout layout_of(const Operation& operation, DataType type, const Shape& sizes);
// The same work, in the form that plugins are given: with the operation's own number of dimensions,
// and without the attributes that have their usual values.
SONDE_FUNCTION Case plain_case(Case wanted);

inline Input input_of(const Case& wanted, const Layout& layout, std::uint32_t buffer) {
  return {wanted.seed, buffer, layout.inputs.at(buffer)};
}

// How many sets of an operation's buffers to cycle through, so that a case that is cold, or too
// large to stay in the last-level cache, is timed from memory. Always 1 or more, and within
// `memory_bytes`.
SONDE_FUNCTION std::uint32_t rotation_sets(const Layout& layout, std::uint64_t last_cache_bytes,
                                           std::uint64_t memory_bytes);

}  // namespace sonde

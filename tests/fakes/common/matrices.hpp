// The arithmetic of the fake matmul libraries.
#pragma once

#include <cstring>
#include <numeric>
#include <sonde/data_type.hpp>
#include <vector>

namespace sonde::fake {

inline double element(const void* data, DataType type, std::uint64_t index = 0) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char*>(data) + bytes_of(type, index), bytes_of(type));
  return decode(type, bits);
}

// Of a column-major matrix.
struct MatrixLayout {
  DataType type;
  std::uint64_t rows, columns, stride;
  std::uint32_t batch = 1;
  std::uint64_t batch_stride = 0;

  std::uint64_t bytes() const { return bytes_of(type, count()); }
  std::uint64_t count() const { return (batch - 1) * batch_stride + stride * columns; }
  std::vector<double> values(const void* data) const {
    std::vector<double> all(count());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = element(data, type, i);
    return all;
  }
};

inline bool shapes_agree(bool transposes_a, const MatrixLayout& a, const MatrixLayout& b,
                         const MatrixLayout& d) {
  const auto [rows, depth] =
      transposes_a ? std::pair(a.columns, a.rows) : std::pair(a.rows, a.columns);
  return rows == d.rows && depth == b.rows && b.columns == d.columns && a.batch == d.batch &&
         b.batch == d.batch;
}

// D = alpha * op(A) * B.
inline void multiply(double alpha, bool transposes_a, const void* a, const MatrixLayout& a_layout,
                     const void* b, const MatrixLayout& b_layout, void* d,
                     const MatrixLayout& d_layout) {
  const std::vector<double> left = a_layout.values(a);
  const std::vector<double> right = b_layout.values(b);
  const DataType type = d_layout.type;
  std::vector<double> row(b_layout.rows);  // Gathered once, as striding through A is slow.
  for (std::uint64_t index = 0; index < d_layout.batch * d_layout.rows; ++index) {
    const std::uint64_t item = index / d_layout.rows;
    const std::uint64_t i = index % d_layout.rows;
    for (std::uint64_t k = 0; k < row.size(); ++k) {
      row[k] = alpha * left[item * a_layout.batch_stride +
                            (transposes_a ? i * a_layout.stride + k : k * a_layout.stride + i)];
    }
    for (std::uint64_t j = 0; j < d_layout.columns; ++j) {
      const double* column = &right[item * b_layout.batch_stride + j * b_layout.stride];
      const double sum = std::transform_reduce(row.begin(), row.end(), column, 0.0);
      const std::uint64_t bits =
          is_float(type) ? encode_float(type, sum) : static_cast<std::int64_t>(sum);
      std::memcpy(static_cast<char*>(d) +
                      bytes_of(type, item * d_layout.batch_stride + j * d_layout.stride + i),
                  &bits, bytes_of(type));
    }
  }
}

}  // namespace sonde::fake

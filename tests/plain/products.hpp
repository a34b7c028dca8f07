#pragma once

// Matrix products as plain loops over row-major values. `ids` gives each row's segment, or -1.

#include <cstddef>
#include <vector>

#include "plain/array.hpp"

namespace plain {

template <class T>
std::vector<double> rows_times_matrices(const std::vector<T>& a, const std::vector<int>& ids, const std::vector<T>& b,
                                        Index k, Index m) {
  return generate<double>(std::ssize(ids) * m, [&](Index cell) {
    const Index row = cell / m;
    double sum = 0;
    for (Index i = 0; i < k && at(ids, row) >= 0; ++i)
      sum +=
          static_cast<double>(at(a, row * k + i)) * static_cast<double>(at(b, (at(ids, row) * k + i) * m + cell % m));
    return sum;
  });
}

template <class T>
std::vector<double> sums_of_outer_products(const std::vector<T>& a, const std::vector<int>& ids,
                                           const std::vector<T>& b, Index segments, Index k, Index m) {
  std::vector<double> sums(static_cast<std::size_t>(segments * k * m));
  for (Index row = 0; row < std::ssize(ids); ++row) {
    for (Index cell = 0; cell < k * m && at(ids, row) >= 0; ++cell) {
      sums[static_cast<std::size_t>(at(ids, row) * k * m + cell)] +=
          static_cast<double>(at(a, row * k + cell / m)) * static_cast<double>(at(b, row * m + cell % m));
    }
  }
  return sums;
}

inline std::vector<int> one_segment(Index rows) { return std::vector<int>(static_cast<std::size_t>(rows)); }

}  // namespace plain

#pragma once

// The map kernel for short rows, with lanes across the entries.

#include <algorithm>
#include <segue/evaluators/assignment.hpp>
#include <segue/evaluators/short_rows.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Writes the part of `W` rows, from `entry` on, that lies at the row-major positions `[first, end)`.
template <int K, int W, class T>
SEGUE_NOINLINE void store_part_of_rows(const Target<T, 2> target, index_t entry, const Array<T, W * K>& columns,
                                       index_t first, index_t end) {
  for (index_t position = larger(first, entry * K); position < smaller(end, (entry + W) * K); ++position) {
    const Index<2> at{position / K, position % K};
    *target.address(at) = columns[static_cast<int>(at[1] * W + at[0] - entry)];
  }
}

/// Writes the row-major positions `[first, first + count)` of a matrix of `K` columns.
template <int K, class E>
SEGUE_NOINLINE void map_rows(const E& shared, const Target<value_t<E>, 2> target, index_t first, index_t count) {
  constexpr int width = simd::lanes_for<row_lane_bytes, E::lane_bytes>;
  // A copy, so that the compiler need not fear that a store has changed it.
  const E source = shared;  // NOLINT(performance-unnecessary-copy-initialization)
  const index_t end = first + count;
  const index_t end_entry = ceil_div(end, K);
  for (index_t entry = first / K; entry < end_entry; entry += width) {
    const Lanes<width, 1> lanes{smaller(width, end_entry - entry)};
    const auto columns = load_columns<0, K>(source, {entry, 0}, lanes);
    const bool are_whole = first <= entry * K && (entry + lanes.count()) * K <= end && target.rows == nullptr;
    if (are_whole && target.strides[0] == 1) {
      SEGUE_UNROLL
      for (int k = 0; k < K; ++k) simd::store_first(target.address({entry, k}), columns[k], lanes.count());
    } else if (are_whole && target.strides[1] == 1) {
      simd::store_rows<width>(target.address({entry, 0}), target.strides[0], columns, lanes.count());
    } else {
      store_part_of_rows<K, width>(target, entry, simd::spill(columns, Lanes<width, K>{}), first, end);
    }
  }
}

/// As `map_rows` to contiguous memory, where row `i` stands for row `order[i]`. It takes whole rows, one at a time.
template <int K, class E>
SEGUE_NOINLINE void map_rows_in_order(const E& source, IndexPointer order, index_t first, index_t count,
                                      value_t<E>* to) {
  for (index_t row = 0; row < count / K; ++row)
    std::ranges::copy(load_columns<0, K>(source, {order[first / K + row], 0}, Lanes<1, 1>{}).items, to + row * K);
}

}  // namespace segue::detail::inline SEGUE_TARGET

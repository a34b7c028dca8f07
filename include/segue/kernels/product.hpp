#pragma once

// What the host's and the devices' matrix products have in common.

#include <segue/core/range.hpp>
#include <segue/expr/grouping.hpp>

namespace segue::detail {

/// The two products of a matrix `a`, of `[entries, a_width]`, whose rows are grouped into segments. Both give rows of
/// `b_width`, and the gradients of each are these two again.
enum class ProductForm {
  /// Each row of `a` times its segment's matrix, from `b` of `[segments, a_width, b_width]`.
  by_rows,
  /// For each segment, the transpose of its rows of `a` times its rows of `b`, of `[entries, b_width]`.
  over_rows,
};

struct ProductSizes {
  ProductForm form;
  /// Without a plan, all rows are one segment.
  Grouping grouping;
  index_t a_width;
  index_t b_width;
};

/// A matrix as a library takes it: lines of neighbouring elements, `step` apart.
template <class T>
struct Lines {
  const T* data;
  index_t step;
  bool are_rows;

  Lines transposed() const { return {data, step, !are_rows}; }
};

/// Elements at two strides, as lines. They have no data if a library could not take them.
template <class T>
Lines<T> as_lines(const T* data, index_t rows, index_t columns, index_t row_stride, index_t column_stride) {
  if (rows == 1) row_stride = column_stride == 1 || columns == 1 ? columns : 1;
  if (columns == 1) column_stride = 1;
  if (column_stride == 1 && row_stride >= columns) return {data, row_stride, true};
  return {row_stride == 1 && column_stride >= rows ? data : nullptr, column_stride, false};
}

}  // namespace segue::detail

#pragma once

#include <algorithm>
#include <segue/kernels/course.hpp>
#include <segue/kernels/host/evaluator_source.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Gives some columns of the rows at some positions, without gaps: where they lie, or else in `buffer`.
template <class T>
using ReadPositions = FunctionRef<const T*(const Range& positions, const Range& columns, T* buffer)>;

/// A `ReadPositions` for an evaluator, whose elements in row-major order make rows of `width`.
template <class E>
class CourseReader {
  using T = value_t<E>;

 public:
  CourseReader(const E& data, const Index<E::rank>& extents, const Course& course, index_t width)
      : data_(data), flat_(data, extents), course_(course), width_(width) {}

  const T* operator()(const Range& positions, const Range& columns, T* buffer) const {
    const T* const in_memory = flat_.source().in_memory;
    const index_t count = positions.count * columns.count;
    if (course_.grouping.order == nullptr && columns.count == width_) {
      const index_t first = course_.entry(course_.is_reversed ? positions.end() - 1 : positions.first) * width_;
      if (in_memory != nullptr && !course_.is_reversed) return in_memory + first;
      flat_(first, count, buffer);
      if (course_.is_reversed) reverse_rows(buffer, count);
    } else if constexpr (E::rank == 1) {
      gather(positions, buffer);
    } else {
      for (index_t i = 0; i < positions.count; ++i) {
        const index_t first = course_.entry(positions.first + i) * width_ + columns.first;
        if (in_memory == nullptr) {
          flat_(first, columns.count, buffer + i * columns.count);
        } else {
          std::copy_n(in_memory + first, columns.count, buffer + i * columns.count);
        }
      }
    }
    return buffer;
  }

 private:
  void reverse_rows(T* rows, index_t count) const {
    std::reverse(rows, rows + count);
    for (index_t first = 0; first < count && width_ > 1; first += width_)
      std::reverse(rows + first, rows + first + width_);
  }

  void gather(const Range& positions, T* to) const {
    // Copies, so that the compiler need not fear that a store has changed them.
    const E data = data_;  // NOLINT(performance-unnecessary-copy-initialization)
    const index_t last = course_.grouping.kept() - 1;
    const index_t step = course_.is_reversed ? -1 : 1;
    const index_t* const order = course_.grouping.order + (course_.is_reversed ? last : 0);
    for (index_t position = positions.first, end = positions.end(); position < end; ++position) {
      data.template prefetch<no_axis, Cache::second>({order[smaller(position + far_steps, last) * step]},
                                                     Lanes<1, 1>{});
      *to++ = data.get({order[position * step]});
    }
  }

  E data_;
  EvaluatorSource<E> flat_;
  Course course_;
  index_t width_;
};

}  // namespace segue::detail::inline SEGUE_TARGET

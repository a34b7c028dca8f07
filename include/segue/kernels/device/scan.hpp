#pragma once

// A scan within segments. A thread takes one column of a window of the positions. What the windows hand on is itself
// scanned, by doubling distances, so the order of the operations follows from the sizes alone.

#include <segue/evaluators/evaluator.hpp>
#include <segue/kernels/course.hpp>
#include <segue/kernels/device/call.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr index_t scan_window = 64;

template <class R, class E>
struct ScanInput {
  using Total = typename R::Total;

  R reducer;
  E data;
  Index<E::rank> extents;
  Course course;
  index_t width;

  SEGUE_INLINE Total identity() const { return simd::convert<Total>(reducer.identity()); }
  SEGUE_INLINE Total taking(const Total& total, index_t cell) const {
    return reducer.combine(total, simd::convert<Total>(reducer.lift(data.get(unravel(cell, extents)))));
  }
};

/// Adds up the part of a window whose segment goes on into the next, and notes in which window that segment begins.
template <class R, class E>
struct HandOn : ScanInput<R, E> {
  typename R::Total* carries;
  index_t* first_windows;

  SEGUE_INLINE void operator()(index_t thread) const {
    const Course& walk = this->course;
    const index_t window = thread / this->width;
    const index_t column = thread % this->width;
    const index_t end = (window + 1) * scan_window;
    const index_t begin = end < walk.grouping.kept() ? walk.begin(walk.segment_at(end)) : end;
    auto total = this->identity();
    for (index_t position = larger(begin, end - scan_window); position < end; ++position)
      total = this->taking(total, walk.entry(position) * this->width + column);
    carries[thread] = total;
    if (column == 0) first_windows[window] = begin / scan_window;
  }
};

template <class R>
struct DoubleReach {
  R reducer;
  const typename R::Total* from;
  typename R::Total* to;
  const index_t* first_windows;
  index_t width;
  index_t distance;

  SEGUE_INLINE void operator()(index_t thread) const {
    const index_t window = thread / width;
    to[thread] = window - distance >= first_windows[window]
                     ? reducer.combine(from[thread - distance * width], from[thread])
                     : from[thread];
  }
};

template <class R, class E>
struct ScanWindow : ScanInput<R, E> {
  const typename R::Total* carries;
  bool is_exclusive;
  typename R::Result* result;

  SEGUE_INLINE void operator()(index_t thread) const {
    const Course& walk = this->course;
    const index_t column = thread % this->width;
    const index_t kept = walk.grouping.kept();
    index_t position = thread / this->width * scan_window;
    const index_t end = smaller(position + scan_window, walk.grouping.entries);
    for (auto total = position > 0 ? carries[thread - this->width] : this->identity(); position < smaller(end, kept);
         total = this->identity()) {
      for (const index_t stop = smaller(end, walk.begin(walk.segment_at(position) + 1)); position < stop; ++position) {
        const index_t cell = walk.entry(position) * this->width + column;
        const auto after = this->taking(total, cell);
        result[cell] = this->reducer.finish(is_exclusive ? total : after, 0);
        total = after;
      }
    }
    for (; position < end; ++position) result[walk.grouping.entry(position) * this->width + column] = {};
  }
};

template <class Space, class R, class E>
void scan_rows(DeviceCall<Space>& call, const char* name, const R& reducer, const E& data,
               const Index<E::rank>& extents, const Course& course, index_t width, bool is_exclusive,
               typename R::Result* result) {
  using Total = typename R::Total;
  const ScanInput<R, E> input{reducer, data, extents, course, width};
  const index_t borders = ceil_div(course.grouping.entries, scan_window) - 1;
  Total* carries = call.template scratch<Total>("scan_carries", borders, width).data;
  Total* spare = call.template scratch<Total>("scan_carries", borders, width).data;
  index_t* const first_windows = call.template scratch<index_t>("scan_windows", borders).data;

  const Label label{"scan", "what each window hands on"};
  for_each(call, label, borders * width, HandOn<R, E>{input, carries, first_windows});
  const index_t reach =
      course.grouping.offsets == nullptr ? smaller(borders, course.grouping.length / scan_window + 1) : borders;
  for (index_t distance = 1; distance < reach; distance *= 2) {
    for_each(call, label, borders * width, DoubleReach<R>{reducer, carries, spare, first_windows, width, distance});
    std::swap(carries, spare);
  }
  for_each(call, {name, "fused scan"}, (borders + 1) * width, ScanWindow<R, E>{input, carries, is_exclusive, result});
}

}  // namespace segue::detail::inline SEGUE_TARGET

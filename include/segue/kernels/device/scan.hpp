#pragma once

// A scan within segments. A thread takes one column of a window of the positions. What the windows hand on is itself
// scanned in windows, level above level, so the order of the operations follows from the sizes alone.
//
// A rounded sum adds the carries to each result one level at a time, from the lowest. Those are the steps that made the
// next carry, so no result falls below the one before it.

#include <segue/evaluators/evaluator.hpp>
#include <segue/functions/reducers.hpp>
#include <segue/kernels/device/call.hpp>
#include <segue/kernels/traversal.hpp>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr int scan_window_bits = 6;
inline constexpr index_t scan_window = index_t{1} << scan_window_bits;
/// Enough for 2^42 entries, which is more than a device can hold.
inline constexpr int max_scan_levels = 6;

template <class R, class E>
struct ScanInput {
  using Total = typename R::Total;

  R reducer;
  E data;
  Index<E::rank> extents;
  Traversal traversal;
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
    const Traversal& walk = this->traversal;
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

/// Turns what the spans of one level hand on into running totals within each window of them. A whole window's total is
/// what it hands on as a span of the next level.
template <class R>
struct ScanLevel {
  R reducer;
  typename R::Total* carries;
  typename R::Total* next_level;
  const index_t* first_windows;
  index_t width;
  index_t spans;
  /// A span is 2 to this power of the positions' windows.
  int span_bits;

  SEGUE_INLINE void operator()(index_t thread) const {
    const index_t column = thread % width;
    const index_t first = thread / width * scan_window;
    const index_t end = smaller(first + scan_window, spans);
    auto total = carries[first * width + column];
    for (index_t span = first + 1; span < end; ++span) {
      auto& own = carries[span * width + column];
      const bool goes_through = first_windows[((span + 1) << span_bits) - 1] < span << span_bits;
      own = total = goes_through ? reducer.combine(total, own) : own;
    }
    if (next_level != nullptr && end - first == scan_window) next_level[thread] = total;
  }
};

template <class R, class E>
struct ScanWindow : ScanInput<R, E> {
  using Total = typename R::Total;

  Array<Total*, max_scan_levels> levels;
  const index_t* first_windows;
  int depth;
  bool is_exclusive;
  typename R::Result* result;

  SEGUE_INLINE void operator()(index_t thread) const {
    const Traversal& walk = this->traversal;
    const index_t window = thread / this->width;
    const index_t column = thread % this->width;
    const index_t kept = walk.grouping.kept();
    index_t position = window * scan_window;
    const index_t end = smaller(position + scan_window, walk.grouping.entries);

    Array<Total, max_scan_levels> carries;
    Total total = this->identity();
    SEGUE_UNROLL
    for (int level = 0; level < max_scan_levels; ++level) {
      const int span_bits = level * scan_window_bits;
      const index_t span = window >> span_bits;
      const bool is_owed = level < depth && span % scan_window != 0 && first_windows[window - 1] < span << span_bits;
      carries[level] = is_owed ? levels[level][(span - 1) * this->width + column] : this->identity();
      if (is_owed && !reducers::is_rounded_sum<R>) total = this->reducer.combine(carries[level], total);
    }
    for (int owed = reducers::is_rounded_sum<R> ? depth : 0; position < smaller(end, kept);
         total = this->identity(), owed = 0) {
      for (const index_t stop = smaller(end, walk.begin(walk.segment_at(position) + 1)); position < stop; ++position) {
        const index_t cell = walk.entry(position) * this->width + column;
        const Total after = this->taking(total, cell);
        Total whole = is_exclusive ? total : after;
        SEGUE_UNROLL
        for (int level = 0; level < max_scan_levels; ++level) {
          if (level < owed) whole = this->reducer.combine(carries[level], whole);
        }
        result[cell] = reducers::finish(this->reducer, whole, 0);
        total = after;
      }
    }
    for (; position < end; ++position) result[walk.grouping.entry(position) * this->width + column] = {};
  }
};

template <class Space, class R, class E>
void scan_rows(DeviceCall<Space>& call, const char* name, const R& reducer, const E& data,
               const Index<E::rank>& extents, const Traversal& traversal, index_t width, bool is_exclusive,
               typename R::Result* result) {
  using Total = typename R::Total;
  const ScanInput<R, E> input{reducer, data, extents, traversal, width};
  const index_t borders = ceil_div(traversal.grouping.entries, scan_window) - 1;
  index_t* const first_windows = call.template scratch<index_t>("scan_windows", borders).data;
  Array<Total*, max_scan_levels> levels{};
  int depth = 0;
  for (index_t spans = borders; spans > 0 && depth < max_scan_levels; spans /= scan_window)
    levels[depth++] = call.template scratch<Total>("scan_carries", spans, width).data;

  const Label label{"scan", "what each window hands on"};
  for_each(call, label, borders * width, HandOn<R, E>{input, levels[0], first_windows});
  for (int level = 0; level < depth; ++level) {
    const int span_bits = level * scan_window_bits;
    const index_t spans = borders >> span_bits;
    Total* const next_level = level + 1 < depth ? levels[level + 1] : nullptr;
    for_each(call, label, ceil_div(spans, scan_window) * width,
             ScanLevel<R>{reducer, levels[level], next_level, first_windows, width, spans, span_bits});
  }
  for_each(call, {name, "fused scan"}, (borders + 1) * width,
           ScanWindow<R, E>{input, levels, first_windows, depth, is_exclusive, result});
}

}  // namespace segue::detail::inline SEGUE_TARGET

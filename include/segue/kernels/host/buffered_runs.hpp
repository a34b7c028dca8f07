#pragma once

#include <algorithm>
#include <segue/kernels/host/runs.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// The inner loop of a grouped reduction for rows that come from a `Source`, a buffer at a time.
template <class Monoid>
struct BufferedRuns {
  using Input = typename Monoid::Input;
  using Partial = typename Monoid::Partial;
  static constexpr index_t buffer_elements = 1536;

  Monoid monoid;
  /// By position in the grouping, not by entry.
  Source<Input> data;
  IndexPointer order;
  index_t width;

  SEGUE_NOINLINE void operator()(const Runs& runs, Partial* to) const {
    BlockReader<Input, buffer_elements> reader(data);
    // The rows of a strip are not contiguous, and eight rows fill any pack.
    const index_t fitting = runs.columns < width ? 1 : buffer_elements / width;
    const index_t buffer_rows = fitting < 8 ? fitting : fitting / 8 * 8;
    const index_t end = runs.bounds[runs.count];
    std::fill_n(to, runs.count * runs.columns, monoid.identity());
    index_t run = 0;
    for_each_block(runs.bounds[0], end, buffer_rows, [&](index_t first, index_t rows) {
      const Input* const values = reader.read(first * width + runs.first_column, rows * runs.columns);
      for (index_t position = first; position < first + rows;) {
        while (runs.bounds[run + 1] <= position) ++run;
        const index_t stop = smaller(runs.bounds[run + 1], first + rows);
        add(to + run * runs.columns, values + (position - first) * runs.columns, runs.columns, position, stop);
        position = stop;
      }
    });
  }

 private:
  /// Adds the rows at the positions `[begin, end)` to one row of states.
  SEGUE_HOST_INLINE void add(Partial* states, const Input* values, index_t columns, index_t begin, index_t end) const {
    constexpr int lanes = reducers::takes_packs<Monoid> && !simd::is_pair<Partial> ? reducer_lanes<Monoid> : 1;
    for (index_t column = 0; column < columns; column += lanes) {
      const auto count = static_cast<int>(smaller(lanes, columns - column));
      auto state = simd::load_short_line<lanes>(states + column, count);
      const Input* row = values + column;
      for (index_t position = begin; position < end; ++position, row = simd::displaced(row, columns)) {
        const index_t entry = reducers::is_positional<Monoid> && order != nullptr ? order[position] : position;
        state = reducers::take(monoid, state, simd::load_short_line<lanes>(row, count), entry);
      }
      simd::store_short_line(states + column, state, count);
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET

#pragma once

#include <algorithm>
#include <segue/functions/reducers.hpp>
#include <segue/kernels/host/evaluator_source.hpp>
#include <segue/kernels/traversal.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A scan within segments. Tasks take windows of the positions, whose size does not depend on the threads. A first pass
/// finds what each window hands on to the next, which is little work unless a segment is long. Totals are of the wide
/// type, and earlier entries always stand on the left.
///
/// A rounded sum starts from 0 in each window, and adds the carry to each result. Both passes take the same steps, so a
/// window's last result is the next one's carry to the last bit, and no result falls below the one before it.
template <class R>
class HostScan {
  using Input = typename R::Input;
  using Total = typename R::Total;
  using Result = typename R::Result;

  static constexpr index_t strip_columns = 256;
  static constexpr index_t buffer_elements = 1024;

 public:
  HostScan(const R& reducer, const Traversal& traversal, index_t width, bool is_exclusive, const Source<Input>& data,
           Result* result)
      : reducer_(reducer),
        traversal_(traversal),
        width_(width),
        is_exclusive_(is_exclusive),
        data_(data),
        result_(result) {}

  SEGUE_NOINLINE void run(HostCall& call, const Label& label) const {
    if (!call.will_run(label)) return;
    const Grouping& grouping = traversal_.grouping;
    const index_t kept = grouping.kept();
    const index_t strips = ceil_div(width_, strip_columns);
    const Split windows(kept, smaller(tasks_for(kept, smaller(width_, strip_columns)), larger(max_tasks / strips, 1)));
    const index_t borders = larger(windows.parts() - 1, 0);
    const Buffer<Total> carries = call.scratch<Total>("scan_carries", borders, width_);
    const auto strip = [&](index_t task) {
      const index_t first = task % strips * strip_columns;
      return Range{first, smaller(strip_columns, width_ - first)};
    };
    const auto segment_begin_at = [&](index_t position) { return traversal_.begin(traversal_.segment_at(position)); };

    call.run_tasks({"scan", "what each window hands on"}, borders * strips, [&](index_t task, int) {
      const index_t window = task / strips;
      const index_t first = segment_begin_at(windows.end(window));
      add_up(windows[window], first, strip(task), carries.data + window * width_ + strip(task).first);
    });
    for (index_t window = 1; window < borders; ++window) {
      if (segment_begin_at(windows.end(window)) >= windows.begin(window)) continue;
      Total* const own = carries.data + window * width_;
      for (index_t i = 0; i < width_; ++i) own[i] = reducer_.combine(own[i - width_], own[i]);
    }
    call.run_tasks(label, windows.parts() * strips, [&](index_t task, int) {
      const index_t window = task / strips;
      scan_window(windows[window], strip(task),
                  window > 0 ? carries.data + (window - 1) * width_ + strip(task).first : nullptr);
    });
    const auto clear = [&](index_t i) { std::fill_n(result_ + grouping.entry(kept + i) * width_, width_, Result{}); };
    for_each(call, {"scan", "zeros for dropped entries"}, grouping.entries - kept, clear, width_);
  }

 private:
  Total identity() const { return simd::convert<Total>(reducer_.identity()); }
  Total lift(const Input& value) const { return simd::convert<Total>(reducer_.lift(value)); }

  /// Some columns of the rows at some positions, without gaps.
  const Input* read(const Range& positions, const Range& columns, Input* buffer) const {
    const index_t step = traversal_.is_reversed ? -1 : 1;
    const index_t first = traversal_.forwards(positions.first);
    const index_t count = positions.count * columns.count;
    if (columns.count < width_) {
      for (index_t i = 0; i < positions.count; ++i)
        data_.evaluate((first + i * step) * width_ + columns.first, columns.count, buffer + i * columns.count);
      return buffer;
    }
    if (!traversal_.is_reversed) return data_.read(first * width_, count, buffer);
    data_.evaluate((first + 1) * width_ - count, count, buffer);
    std::reverse(buffer, buffer + count);
    for (index_t i = 0; i < count && width_ > 1; i += width_) std::reverse(buffer + i, buffer + i + width_);
    return buffer;
  }

  /// Takes the positions from `first` on, in the blocks that `scan_window` will use.
  SEGUE_NOINLINE void add_up(const Range& positions, index_t first, const Range& columns, Total* carry) const {
    alignas(64) Input buffer[buffer_elements];
    Total totals[strip_columns];
    std::fill_n(totals, columns.count, identity());
    for_each_part(positions, buffer_elements / columns.count, [&](const Range& whole) {
      if (whole.end() <= first) return;
      const Range block{larger(whole.first, first), whole.end() - larger(whole.first, first)};
      advance(totals, read(block, columns, buffer), block.count, columns.count,
              [](index_t, index_t, const Total&, const Total&) {});
    });
    std::copy_n(totals, columns.count, carry);
  }

  SEGUE_NOINLINE void scan_window(const Range& positions, const Range& columns, const Total* carry) const {
    alignas(64) Input buffer[buffer_elements];
    alignas(64) Result results[buffer_elements];
    Total totals[strip_columns];
    std::fill_n(totals, columns.count, identity());
    if (carry != nullptr && !reducers::is_rounded_sum<R>) std::copy_n(carry, columns.count, totals);
    const bool is_in_place = traversal_.is_straight() && columns.count == width_;
    const index_t first_segment = traversal_.segment_at(positions.first);
    index_t segment = first_segment;
    for_each_part(positions, buffer_elements / columns.count, [&](const Range& block) {
      const Input* const values = read(block, columns, buffer);
      Result* const to = is_in_place ? result_ + block.first * width_ : results;
      const Total* const owed = segment == first_segment ? carry : nullptr;
      segment = is_exclusive_ ? scan_block<true>(block, columns.count, segment, owed, totals, values, to)
                              : scan_block<false>(block, columns.count, segment, owed, totals, values, to);
      for (index_t i = 0; i < block.count && !is_in_place; ++i) {
        Result* const row = result_ + traversal_.entry(block.first + i) * width_ + columns.first;
        for (index_t k = 0; k < columns.count; ++k) row[k] = results[i * columns.count + k];
      }
    });
  }

  /// `totals` are those of `segment` so far, and `carry`, if any, is what earlier windows hold of it. Returns the
  /// segment that the totals belong to afterwards.
  template <bool IsExclusive>
  index_t scan_block(const Range& block, index_t columns, index_t segment, const Total* carry, Total* totals,
                     const Input* values, Result* to) const {
    for (index_t position = block.first;; ++segment, carry = nullptr) {
      const index_t rows = smaller(traversal_.begin(segment + 1), block.end()) - position;
      if (reducers::is_rounded_sum<R> && carry != nullptr) {
        scan_with_carry<IsExclusive>(rows, columns, carry, totals, values, to);
      } else {
        advance(totals, values, rows, columns, [&, to](index_t i, index_t, const Total& before, const Total& after) {
          to[i] = reducers::finish(reducer_, IsExclusive ? before : after, 0);
        });
      }
      position += rows;
      if (position == block.end()) return segment;
      values += rows * columns;
      to += rows * columns;
      totals[0] = identity();
      std::fill_n(totals + 1, columns - 1, identity());
    }
  }

  template <bool IsExclusive>
  SEGUE_NOINLINE void scan_with_carry(index_t rows, index_t columns, const Total* __restrict carry,
                                      Total* __restrict totals, const Input* __restrict values,
                                      Result* __restrict to) const {
    advance(totals, values, rows, columns, [&](index_t i, index_t column, const Total& before, const Total& after) {
      to[i] = reducers::finish(reducer_, reducer_.combine(carry[column], IsExclusive ? before : after), 0);
    });
  }

  /// Takes rows of one segment into `totals`, and calls `note(i, column, before, after)` for each element.
  template <class Note>
  SEGUE_HOST_INLINE void advance(Total* __restrict totals, const Input* __restrict values, index_t rows,
                                 index_t columns, const Note& note) const {
    const auto take = [&](const Total& before, index_t i, index_t column) SEGUE_INLINE_LAMBDA {
      const Total after = reducer_.combine(before, lift(values[i]));
      note(i, column, before, after);
      return after;
    };
    if (columns > 1) {
      for (index_t first = 0; first < rows * columns; first += columns) {
        for (index_t k = 0; k < columns; ++k) totals[k] = take(totals[k], first + k, k);
      }
      return;
    }
    Total total = totals[0];
    index_t i = 0;
    // Each operation would wait for the one before. In a long run, only one in four has to.
    for (const index_t end = rows >= 32 ? rows / 4 * 4 : 0; i < end; i += 4) {
      const Total start = total;
      Total group = lift(values[i]);
      SEGUE_UNROLL
      for (index_t k = 0; k < 4; ++k) {
        if (k > 0) group = reducer_.combine(group, lift(values[i + k]));
        const Total after = reducer_.combine(start, group);
        note(i + k, 0, total, after);
        total = after;
      }
    }
    for (; i < rows; ++i) total = take(total, i, 0);
    totals[0] = total;
  }

  R reducer_;
  Traversal traversal_;
  index_t width_;
  bool is_exclusive_;
  Source<Input> data_;
  Result* result_;
};

/// Scans `data`, whose elements in row-major order make rows of `width`.
template <class R, class E>
void scan_rows(HostCall& call, const char* name, const R& reducer, const E& data, const Index<E::rank>& extents,
               const Traversal& traversal, index_t width, bool is_exclusive, typename R::Result* result) {
  const OrderedSource rows(data, extents, traversal.grouping);
  HostScan<R>(reducer, traversal, width, is_exclusive, rows.source(), result).run(call, {name, "fused scan"});
}

}  // namespace segue::detail::inline SEGUE_TARGET

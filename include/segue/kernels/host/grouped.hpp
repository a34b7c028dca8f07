#pragma once

#include <algorithm>
#include <cstddef>
#include <segue/kernels/host/buffered_runs.hpp>
#include <segue/kernels/host/cuts.hpp>
#include <segue/kernels/host/sink.hpp>
#include <segue/kernels/host/sorted_stretches.hpp>
#include <type_traits>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// Wider rows are cut into strips, which also gives threads work when the rows are few.
inline constexpr index_t strip_columns = Sink<char>::capacity / 2;

/// A reduction by a grouping: shares it out, feeds runs to the inner loop, and combines the blocks of long segments.
/// It knows the reducer but not the data, so expressions share it.
template <class R>
class GroupedReduction {
  using Partial = typename R::Partial;
  using Total = typename R::Total;
  using Result = typename R::Result;

  static constexpr index_t batch_states = larger(strip_columns, fitting_stack<Partial>(Sink<Result>::capacity));
  static constexpr index_t max_batch_runs = 512;

 public:
  GroupedReduction(const R& reducer, const LazyGrouping& grouping, index_t width, ReduceRuns<Partial> reduce_runs,
                   const Sink<Result>& sink)
      : reducer_(reducer), grouping_(grouping), width_(width), reduce_runs_(reduce_runs), sink_(sink) {}

  SEGUE_NOINLINE void run(HostCall& call, const Label& label) const {
    if (!call.will_run(label)) return;
    if (grouping_.for_each_stretch) {
      return grouping_.for_each_stretch(label, [&](const Grouping& stretch, index_t first, index_t end) {
        GroupedReduction(reducer_, stretch, width_, reduce_runs_, sink_)
            .reduce_share({first, 0}, {end, 0}, strip(0), nullptr);
      });
    }
    const index_t strips = ceil_div(width_, strip_columns);
    const std::vector<Cut> cuts = cut_for_tasks(grouping_, smaller(width_, strip_columns), strips);
    const index_t inside = count_inside(cuts);
    const Buffer<Total> slots = call.scratch<Total>("pieces", 2 * inside, width_);

    call.run_tasks(label, (std::ssize(cuts) - 1) * strips, [&](index_t task, int) {
      const Cut* const cut = cuts.data() + task / strips;
      reduce_share(cut[0], cut[1], strip(task % strips), slots.data);
    });
    call.run_tasks({"fold", "pieces of long segments"}, inside > 0 ? strips : 0,
                   [&](index_t task, int) { fold(cuts, strip(task), slots.data); });
  }

  // The two steps of `run`, for rows of one strip, where the caller has tasks of its own.
  void reduce_share(const Cut& from, const Cut& to, Total* slots) const { reduce_share(from, to, strip(0), slots); }
  void fold(const std::vector<Cut>& cuts, Total* slots) const { fold(cuts, strip(0), slots); }

 private:
  struct Strip {
    index_t first;
    index_t columns;
  };

  Strip strip(index_t number) const {
    return {number * strip_columns, smaller(strip_columns, width_ - number * strip_columns)};
  }

  index_t length(index_t segment) const { return grouping_.begin(segment + 1) - grouping_.begin(segment); }

  SEGUE_NOINLINE void reduce_share(const Cut& from, const Cut& to, Strip strip, Total* slots) const {
    index_t segment = from.segment;
    if (from.is_inside()) {
      const index_t end = smaller(grouping_.begin(++segment), to.position);
      reduce_long(from.position, end, strip, slots + (from.slot + 1) * width_ + strip.first);
    }
    while (segment < to.segment) {
      if (length(segment) <= block_entries) {
        segment += reduce_short(segment, to.segment - segment, strip);
      } else {
        reduce_whole(segment++, strip);
      }
    }
    if (to.is_inside() && segment == to.segment) {
      reduce_long(grouping_.begin(segment), to.position, strip, slots + to.slot * width_ + strip.first);
    }
  }

  SEGUE_NOINLINE void reduce_whole(index_t segment, Strip strip) const {
    Total totals[strip_columns];
    reduce_long(grouping_.begin(segment), grouping_.begin(segment + 1), strip, totals);
    write_totals(segment, strip, totals);
  }

  /// Does as many of the next segments as are short and fit a batch, and returns their number.
  SEGUE_NOINLINE index_t reduce_short(index_t segment, index_t available, Strip strip) const {
    // The rows of a strip are not contiguous in the result.
    index_t count = strip.columns < width_ ? 1 : smaller(available, smaller(max_batch_runs, batch_states / width_));
    index_t even_bounds[max_batch_runs + 1];
    const index_t* bounds = even_bounds;
    if (grouping_.offsets == nullptr) {
      for (index_t i = 0; i <= count; ++i) even_bounds[i] = (segment + i) * grouping_.length;
    } else {
      bounds = grouping_.offsets + segment;
      count = leading_short_runs(bounds, count);
    }

    const Runs runs{bounds, count, strip.first, strip.columns};
    sink_.write(segment * width_ + strip.first, count * strip.columns, [&](Result* to) {
      if constexpr (reducers::is_plain<R> && reducers::only_converts<R> && std::is_same_v<Partial, Result>) {
        reduce_runs_(runs, to);
      } else {
        alignas(64) Partial states[batch_states];
        reduce_runs_(runs, states);
        for (index_t run = 0; run < count; ++run) {
          finish(states + run * strip.columns, strip.columns, bounds[run + 1] - bounds[run], to + run * strip.columns);
        }
      }
    });
    return count;
  }

  static index_t leading_short_runs(const index_t* bounds, index_t count) {
    index_t run = 0;
    // No run is longer than several together, which clears most of them eight at a time.
    while (run + 8 <= count && bounds[run + 8] - bounds[run] <= block_entries) run += 8;
    while (run < count && bounds[run + 1] - bounds[run] <= block_entries) ++run;
    return run;
  }

  /// Combines the blocks of `[begin, end)` in order, in the wide type.
  SEGUE_NOINLINE void reduce_long(index_t begin, index_t end, Strip strip, Total* totals) const {
    constexpr index_t max_blocks = 32;
    std::fill_n(totals, strip.columns, simd::convert<Total>(reducer_.identity()));
    alignas(64) Partial states[batch_states];
    index_t bounds[max_blocks + 1];
    while (begin < end) {
      const index_t blocks =
          smaller(ceil_div(end - begin, block_entries), smaller(max_blocks, batch_states / strip.columns));
      for (index_t i = 0; i <= blocks; ++i) bounds[i] = smaller(begin + i * block_entries, end);
      reduce_runs_({bounds, blocks, strip.first, strip.columns}, states);
      for (index_t block = 0; block < blocks; ++block)
        combine_row(totals, states + block * strip.columns, strip.columns);
      begin = bounds[blocks];
    }
  }

  SEGUE_NOINLINE void fold(const std::vector<Cut>& cuts, Strip strip, Total* slots) const {
    for (const Cut* cut = cuts.data(); cut != &cuts.back();) {
      if (!cut->is_inside()) {
        ++cut;
        continue;
      }
      const index_t segment = cut->segment;
      Total* const totals = slots + cut->slot * width_ + strip.first;
      for (; cut->segment == segment; ++cut)
        combine_row(totals, slots + (cut->slot + 1) * width_ + strip.first, strip.columns);
      write_totals(segment, strip, totals);
    }
  }

  SEGUE_NOINLINE void write_totals(index_t segment, Strip strip, const Total* totals) const {
    sink_.write(segment * width_ + strip.first, strip.columns,
                [&](Result* to) { finish(totals, strip.columns, length(segment), to); });
  }

  template <class State>
  void combine_row(Total* __restrict totals, const State* __restrict states, index_t columns) const {
    for (index_t i = 0; i < columns; ++i) totals[i] = reducer_.combine(totals[i], simd::convert<Total>(states[i]));
  }

  template <class State>
  void finish(const State* __restrict states, index_t columns, index_t entries, Result* __restrict to) const {
    for (index_t i = 0; i < columns; ++i) to[i] = reducers::result_of(reducer_, states[i], entries);
  }

  R reducer_;
  LazyGrouping grouping_;
  index_t width_;
  ReduceRuns<Partial> reduce_runs_;
  Sink<Result> sink_;
};

template <class R>
void reduce_elements(HostCall& call, const char* name, const R& reducer, const Source<typename R::Input>& data,
                     const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  const ElementRuns<typename R::Monoid> runs{reducer, data, grouping.order};
  GroupedReduction<R>(reducer, grouping, 1, runs, sink).run(call, {name, "fused reduction, with lanes across entries"});
}

/// Reduces all the elements of `data`, taken in row-major order, by a grouping that keeps that order.
template <class R, class E>
void reduce_flat(HostCall& call, const char* name, const R& reducer, const E& data, const Index<E::rank>& extents,
                 const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  reduce_elements(call, name, reducer, EvaluatorSource(data, extents).source(), grouping, sink);
}

template <class R, class E>
void reduce_buffered(HostCall& call, const char* name, const R& reducer, const E& data, const Index<E::rank>& extents,
                     const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  const EvaluatorSource as_given(data, extents);
  const auto in_order = [&](index_t first, index_t count, value_t<E>* to) {
    read_in_order(data, grouping.order, first, count, to);
  };
  const Source<value_t<E>> source =
      grouping.order == nullptr ? as_given.source() : Source<value_t<E>>{nullptr, in_order};
  if constexpr (E::rank == 1) {
    reduce_elements(call, name, reducer, source, grouping, sink);
  } else {
    const BufferedRuns<typename R::Monoid> runs{reducer, source, grouping.order, product(extents, 1)};
    GroupedReduction<R>(reducer, grouping, runs.width, runs, sink)
        .run(call, {name, "fused reduction, of a block of rows at a time"});
  }
}

/// A buffer holds eight such rows.
inline constexpr index_t max_transposed_width = 192;

/// Reduces the rows of a column-major matrix, which it transposes a block at a time.
template <class R, class T>
void reduce_crossed(HostCall& call, const char* name, const R& reducer, const Strided<T, 2>& data, index_t width,
                    const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  const auto transposed = [&](index_t first, index_t count, T* to) {
    simd::copy_transposed(data.data + first / width, data.strides[1], width, count / width, to, width);
  };
  const BufferedRuns<typename R::Monoid> runs{reducer, {nullptr, transposed}, nullptr, width};
  GroupedReduction<R>(reducer, grouping, width, runs, sink)
      .run(call, {name, "fused reduction, of a block of rows at a time"});
}

/// Reduces along the first axis of `data`.
template <class R, class E>
void reduce_grouped(HostCall& call, const char* name, const R& reducer, E data, const Index<E::rank>& extents,
                    const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  if constexpr (is_buffered<E>) {
    reduce_buffered(call, name, reducer, data, extents, grouping, sink);
  } else if constexpr (is_short_rows<E>) {
    // Lanes along a narrow row are mostly idle, which matters once the work is more than loads.
    using Rows = std::remove_cvref_t<decltype(data.rows())>;
    if constexpr (E::length <= simd::lanes_for<Rows::lane_bytes> / 2) {
      if (grouping.order == nullptr && (E::weight > 4 || !has_unit_steps(data.rows())))
        return reduce_buffered(call, name, reducer, ShortRows<E::length, true, Rows>{data.rows()}, extents, grouping,
                               sink);
    }
    reduce_grouped(call, name, reducer, data.rows(), extents, grouping, sink);
  } else if constexpr (E::rank == 1) {
    if (grouping.order == nullptr) return reduce_flat(call, name, reducer, data, extents, grouping, sink);
    const auto in_order = [&](index_t first, index_t count, value_t<E>* to) {
      for (index_t i = 0; i < count; ++i) {
        const Index<1> ahead{grouping.order[smaller(first + i + source_block, grouping.entries - 1)]};
        data.template prefetch<no_axis, Cache::second>(ahead, Lanes<1, 1>{});
        to[i] = data.get({grouping.order[first + i]});
      }
    };
    reduce_elements(call, name, reducer, {nullptr, in_order}, grouping, sink);
  } else {
    const index_t width = product(extents, 1);
    if constexpr (is_plain_rows<E>) {
      if (width == 1) return reduce_grouped(call, name, reducer, only_column(data), {extents[0]}, grouping, sink);
    }
    if constexpr (std::is_same_v<E, Strided<value_t<E>, 2>> && !simd::is_pair<typename R::Partial>) {
      if (grouping.order == nullptr && is_crossed(data.strides, extents) && width <= max_transposed_width)
        return reduce_crossed(call, name, reducer, data, width, grouping, sink);
    }
    const Index<E::rank> walk = joined_extents(extents, fewer(data.join(extents), E::rank - 1));
    const RowRuns<typename R::Monoid, E> runs{reducer, data, walk, grouping};
    GroupedReduction<R>(reducer, grouping, width, runs, sink)
        .run(call, {name, "fused reduction, with lanes across each row"});
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

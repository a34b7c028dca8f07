#pragma once

#include <algorithm>
#include <segue/kernels/host/buffered_runs.hpp>
#include <segue/kernels/host/element_runs.hpp>
#include <segue/kernels/host/pass.hpp>
#include <segue/kernels/host/row_runs.hpp>
#include <segue/kernels/host/sink.hpp>
#include <segue/kernels/host/sorted_stretches.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Wider rows are cut into strips, which also gives threads work when the rows are few.
inline constexpr index_t strip_columns = Sink<char>::capacity / 2;

/// A reduction as the ending of a pass: feeds runs to the inner loop, and combines those of long segments.
/// It knows the reducer but not the data, so expressions share it.
template <class R>
class GroupedReduction : public Ending {
  using Partial = typename R::Partial;
  using Total = typename R::Total;
  using Result = typename R::Result;

  static constexpr index_t batch_states = larger(strip_columns, fitting_stack<Partial>(Sink<Result>::capacity));
  static constexpr index_t max_batch_runs = 512;

 public:
  GroupedReduction(const R& reducer, const LazyGrouping& grouping, index_t width, ReduceRuns<Partial> reduce_runs,
                   const Sink<Result>& sink)
      : reducer_(reducer), grouping_(grouping), width_(width), reduce_runs_(reduce_runs), sink_(sink) {
    bytes_of_totals = width * index_t{sizeof(Total)};
  }

  /// Runs it as the only ending of a pass, with an inner loop that computes its own rows.
  SEGUE_NOINLINE void run(HostCall& call, const Label& label) const {
    if (grouping_.for_each_stretch) {
      if (!call.will_run(label)) return;
      return grouping_.for_each_stretch(label, [&](const Grouping& stretch, index_t first, index_t end) {
        GroupedReduction(reducer_, stretch, width_, reduce_runs_, sink_).take({{first, end - first}, {}});
      });
    }
    const Ending* const self = this;
    Pass{.grouping = grouping_,
         .work = smaller(width_, strip_columns),
         .endings = {&self, 1},
         .strips = ceil_div(width_, strip_columns)}
        .run(call, label);
  }

  SEGUE_NOINLINE void take(const Block& block) const final {
    const Strip strip = strip_at(block.strip, block.rows);
    if (block.totals != nullptr)
      return reduce_long(block.positions, strip, static_cast<Total*>(block.totals) + strip.first, block.is_first);
    for (index_t segment = block.segments.first; segment < block.segments.end();) {
      if (grouping_.positions(segment).count <= block_entries) {
        segment += reduce_short(segment, block.segments.end() - segment, strip);
      } else {
        reduce_whole(segment++, strip);
      }
    }
  }

  void merge(index_t number, void* totals, const void* later) const final {
    const Strip strip = strip_at(number);
    combine_row(static_cast<Total*>(totals) + strip.first, static_cast<const Total*>(later) + strip.first,
                strip.columns);
  }

  void finish(index_t strip, const void* totals, index_t segment) const final {
    write_totals(segment, strip_at(strip), static_cast<const Total*>(totals) + strip * strip_columns);
  }

 protected:
  R reducer_;
  LazyGrouping grouping_;

 private:
  struct Strip {
    index_t first;
    index_t columns;
    const void* rows;
  };

  Strip strip_at(index_t number, const void* rows = nullptr) const {
    return {number * strip_columns, smaller(strip_columns, width_ - number * strip_columns), rows};
  }

  SEGUE_NOINLINE void reduce_whole(index_t segment, const Strip& strip) const {
    Total totals[strip_columns];
    reduce_long(grouping_.positions(segment), strip, totals, true);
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

    const Runs runs{bounds, count, strip.first, strip.columns, strip.rows};
    sink_.write(segment * width_ + strip.first, count * strip.columns, [&](Result* to) {
      if constexpr (!reducers::needs_count<R> && !reducers::HasFinish<R> && std::is_same_v<Partial, Result>) {
        reduce_runs_(runs, to);
      } else {
        alignas(64) Partial states[batch_states];
        reduce_runs_(runs, states);
        for (index_t run = 0; run < count; ++run) {
          finish_row(states + run * strip.columns, strip.columns, bounds[run + 1] - bounds[run],
                     to + run * strip.columns);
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

  /// Combines the blocks of some positions in order, in the wide type.
  SEGUE_NOINLINE void reduce_long(const Range& positions, Strip strip, Total* totals, bool is_first) const {
    constexpr index_t max_blocks = 32;
    if (is_first) std::fill_n(totals, strip.columns, simd::convert<Total>(reducer_.identity()));
    alignas(64) Partial states[batch_states];
    index_t bounds[max_blocks + 1];
    for (index_t begin = positions.first, end = positions.end(); begin < end;) {
      const index_t blocks =
          smaller(ceil_div(end - begin, block_entries), smaller(max_blocks, batch_states / strip.columns));
      for (index_t i = 0; i <= blocks; ++i) bounds[i] = smaller(begin + i * block_entries, end);
      reduce_runs_({bounds, blocks, strip.first, strip.columns, strip.rows}, states);
      for (index_t block = 0; block < blocks; ++block)
        combine_row(totals, states + block * strip.columns, strip.columns);
      begin = bounds[blocks];
    }
  }

  SEGUE_NOINLINE void write_totals(index_t segment, Strip strip, const Total* totals) const {
    sink_.write(segment * width_ + strip.first, strip.columns,
                [&](Result* to) { finish_row(totals, strip.columns, grouping_.positions(segment).count, to); });
  }

  template <class State>
  void combine_row(Total* __restrict totals, const State* __restrict states, index_t columns) const {
    for (index_t i = 0; i < columns; ++i) totals[i] = reducer_.combine(totals[i], simd::convert<Total>(states[i]));
  }

  template <class State>
  void finish_row(const State* __restrict states, index_t columns, index_t entries, Result* __restrict to) const {
    for (index_t i = 0; i < columns; ++i) to[i] = reducers::result_of(reducer_, states[i], entries);
  }

  index_t width_;
  ReduceRuns<Partial> reduce_runs_;
  Sink<Result> sink_;
};

template <class R>
void reduce_elements(HostCall& call, const char* name, const R& reducer, const Source<typename R::Input>& data,
                     const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  const ElementRuns<reducers::monoid_t<R>> runs{reducer, data, grouping.order};
  GroupedReduction<R>(reducer, grouping, 1, runs, sink).run(call, {name, "fused reduction, with lanes across entries"});
}

/// Reduces all the elements of `data`, taken in row-major order, by a grouping that keeps that order.
template <class R, class E>
void reduce_flat(HostCall& call, const char* name, const R& reducer, const E& data, const Index<E::rank>& extents,
                 const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  reduce_elements(call, name, reducer, EvaluatorSource(data, extents).source(), grouping, sink);
}

template <class R>
void reduce_buffered(HostCall& call, const char* name, const R& reducer, const Source<typename R::Input>& data,
                     index_t width, const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  const BufferedRuns<reducers::monoid_t<R>> runs{reducer, data, grouping.order, width};
  GroupedReduction<R>(reducer, grouping, width, runs, sink)
      .run(call, {name, "fused reduction, of a block of rows at a time"});
}

/// The rows of a column-major matrix are transposed a block at a time, if a buffer holds eight of them.
inline constexpr index_t max_transposed_width = 192;

/// Reduces along the first axis of `data`.
template <class R, class E>
void reduce_grouped(HostCall& call, const char* name, const R& reducer, E data, const Index<E::rank>& extents,
                    const LazyGrouping& grouping, const Sink<typename R::Result>& sink) {
  const index_t width = product(extents, 1);
  if constexpr (is_reshaped_rows<E>) {
    const EvaluatorSource made(data, extents);
    // Where most segments are empty, a batch of them has too few rows to fill its packs.
    if (grouping.order == nullptr && grouping.entries >= grouping.segments) {
      if constexpr (E::rank == 1) return reduce_elements(call, name, reducer, made.source(), grouping, sink);
      if constexpr (E::rank > 1) return reduce_buffered(call, name, reducer, made.source(), width, grouping, sink);
    }
    const Buffer<value_t<E>> rows = call.scratch<value_t<E>>(name, product(extents));
    run_map(call, {name, "fused map, of a whole row at a time"},
            assignment(data.inner, data.inner_extents, row_major_target(rows.data, data.inner_extents)));
    reduce_grouped(call, name, reducer, row_major<value_t<E>>(rows.data, extents), extents, grouping, sink);
  } else if constexpr (E::rank == 1) {
    reduce_elements(call, name, reducer, OrderedSource(data, extents, grouping).source(), grouping, sink);
  } else if constexpr (is_buffered<E>) {
    reduce_buffered(call, name, reducer, OrderedSource(data, extents, grouping).source(), width, grouping, sink);
  } else if constexpr (is_short_rows<E>) {
    // Lanes along a narrow row are mostly idle, which matters once the work is more than loads.
    using Rows = std::remove_cvref_t<decltype(data.rows())>;
    if constexpr (E::length <= simd::lanes_for<Rows::lane_bytes> / 2) {
      if (grouping.order == nullptr && (E::weight > 4 || !has_unit_steps(data.rows())))
        return reduce_grouped(call, name, reducer, ShortRows<E::length, true, Rows>{data.rows()}, extents, grouping,
                              sink);
    }
    reduce_grouped(call, name, reducer, data.rows(), extents, grouping, sink);
  } else {
    if constexpr (is_stored_rows<E>) {
      if (width == 1) return reduce_grouped(call, name, reducer, only_column(data), {extents[0]}, grouping, sink);
    }
    if constexpr (std::is_same_v<E, Strided<value_t<E>, 2>> && !simd::is_pair<typename R::Partial>) {
      if (grouping.order == nullptr && is_crossed(data.strides, extents) && width <= max_transposed_width) {
        const auto transposed = [&](index_t first, index_t count, value_t<E>* to) {
          simd::copy_transposed(data.data + first / width, data.strides[1], width, count / width, to, width);
        };
        return reduce_buffered(call, name, reducer, {nullptr, transposed}, width, grouping, sink);
      }
    }
    const Index<E::rank> walk = joined_extents(extents, fewer(data.join(extents), E::rank - 1));
    const RowRuns<reducers::monoid_t<R>, E> runs{reducer, data, walk, grouping};
    GroupedReduction<R>(reducer, grouping, width, runs, sink)
        .run(call, {name, "fused reduction, with lanes across each row"});
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

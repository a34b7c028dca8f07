#pragma once

#include <segue/evaluators/reshaped.hpp>
#include <segue/expr/grouping.hpp>
#include <segue/functions/reducers.hpp>
#include <segue/kernels/device/map.hpp>
#include <segue/kernels/device/teams.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Splits long segments over teams with no scan and no visit to the host. The positions are cut into windows, and a
/// segment is long if it is longer than one. So a window meets at most two: piece `2w` is its part of the one that
/// began before it, and piece `2w + 1` its part of the one that begins in it.
struct Windows {
  Grouping grouping;
  index_t length;
  index_t count;

  SEGUE_INLINE Span segment(index_t number) const { return {grouping.begin(number), grouping.begin(number + 1), true}; }
  SEGUE_INLINE bool is_long(const Span& segment) const { return segment.end - segment.begin > length; }

  /// The segment that a piece belongs to, or -1.
  SEGUE_INLINE index_t owner(index_t piece) const {
    const index_t first = piece / 2 * length;
    const index_t position = piece % 2 == 0 ? first : first + length - 1;
    if (position >= grouping.begin(grouping.segments)) return -1;
    const index_t number = grouping.segment_at(position, 0, grouping.segments - 1);
    const Span whole = segment(number);
    return is_long(whole) && (whole.begin < first) == (piece % 2 == 0) ? number : -1;
  }
};

/// What the two launches share: how a finished row is stored, and where the pieces wait.
template <class R, class Store, int N, bool IsWide = false>
struct SegmentResults {
  using Total = typename R::Total;
  using Totals = Array<Total, N>;
  static constexpr int tile = N;

  R reducer;
  Store store_result;
  Windows windows;
  index_t width;
  Total* pieces;

  SEGUE_INLINE Totals nothing() const {
    return simd::splat_tile(simd::convert<Total>(reducer.identity()), Lanes<1, N>{});
  }

  SEGUE_INLINE void finish(index_t segment, index_t entries, index_t column, const Totals& totals) const {
    Array<typename R::Result, N> results;
    SEGUE_UNROLL
    for (int k = 0; k < N; ++k) results[k] = reducers::result_of(reducer, totals[k], entries);
    store_result.template write<IsWide>(segment * width + column, results);
  }
};

/// The items are the pieces, which are the longest work and so start first, and then the short segments.
template <class R, class E, class Store, int N>
struct ReduceEntries : SegmentResults<R, Store, N, is_wide<E, N>> {
  using Totals = Array<typename R::Total, N>;
  using States = Array<typename R::Partial, N>;
  /// How many entries are asked for before the first is needed. More would crowd out other threads' registers.
  static constexpr int batch = is_short_rows<E> || sizeof(States) > 16 ? 1
                               : E::weight <= 4                        ? 4
                               : E::weight < max_inlined_weight / 2    ? 2
                                                                       : 1;

  E data;
  Index<E::rank> extents;

  SEGUE_INLINE Span span(index_t item) const {
    const Windows& all = this->windows;
    if (item >= 2 * all.count) {
      const Span whole = all.segment(item - 2 * all.count);
      return all.is_long(whole) ? Span{} : whole;
    }
    const index_t owner = all.owner(item);
    if (owner < 0) return {};
    const Span whole = all.segment(owner);
    const index_t first = item / 2 * all.length;
    return {larger(whole.begin, first), smaller(whole.end, first + all.length), true};
  }

  SEGUE_INLINE Totals accumulate(const Span& span, int lane, int lanes, index_t column) const {
    Totals totals = this->nothing();
    const Index<E::rank> at = unravel_axes<1, E::rank>(column, extents);
    for (index_t position = span.begin + lane; position < span.end;) {
      States states = simd::splat_tile(this->reducer.identity(), Lanes<1, N>{});
      const index_t end = smaller(span.end, position + block_entries * lanes);
      if constexpr (batch > 1) {
        SEGUE_KEEP_LOOP
        for (; position + (batch - 1) * lanes < end; position += batch * lanes) add<batch>(states, at, position, lanes);
      }
      SEGUE_KEEP_LOOP
      for (; position < end; position += lanes) add<1>(states, at, position, lanes);
      combine_into(this->reducer, totals, states);
    }
    return totals;
  }

  SEGUE_INLINE void store(index_t item, const Span& span, index_t column, const Totals& totals) const {
    const index_t segment = item - 2 * this->windows.count;
    if (segment >= 0) return this->finish(segment, span.end - span.begin, column, totals);
    SEGUE_UNROLL
    for (int k = 0; k < N; ++k) this->pieces[item * this->width + column + k] = totals[k];
  }

 private:
  template <int Count>
  SEGUE_INLINE void add(States& states, const Index<E::rank>& at, index_t position, index_t step) const {
    Index<Count> entries;
    Array<Array<value_t<E>, N>, Count> rows;
    SEGUE_UNROLL
    for (int i = 0; i < Count; ++i) entries[i] = this->windows.grouping.entry(position + i * step);
    SEGUE_UNROLL
    for (int i = 0; i < Count; ++i) rows[i] = tile_at<N>(data, moved<0>(at, entries[i]));
    SEGUE_UNROLL
    for (int i = 0; i < Count; ++i) {
      SEGUE_UNROLL
      for (int k = 0; k < N; ++k) states[k] = reducers::take(this->reducer, states[k], rows[i][k], entries[i]);
    }
  }
};

/// An item is a segment or, if those are more, a window in which a long one may begin. Its span is the windows that the
/// segment meets.
template <class R, class Store>
struct FoldPieces : SegmentResults<R, Store, 1> {
  using Totals = Array<typename R::Total, 1>;

  bool is_by_segment;

  SEGUE_INLINE index_t segment_of(index_t item) const {
    return is_by_segment ? item : this->windows.owner(2 * item + 1);
  }

  SEGUE_INLINE Span span(index_t item) const {
    const Windows& all = this->windows;
    const index_t segment = segment_of(item);
    const Span whole = segment < 0 ? Span{} : all.segment(segment);
    return all.is_long(whole) ? Span{whole.begin / all.length, ceil_div(whole.end, all.length), true} : Span{};
  }

  SEGUE_INLINE Totals accumulate(const Span& span, int lane, int lanes, index_t column) const {
    Totals totals = this->nothing();
    for (index_t window = span.begin + lane; window < span.end; window += lanes) {
      const index_t piece = 2 * window + (window == span.begin ? 1 : 0);
      combine_into(this->reducer, totals, Totals{this->pieces[piece * this->width + column]});
    }
    return totals;
  }

  SEGUE_INLINE void store(index_t item, const Span& /*span*/, index_t column, const Totals& totals) const {
    const index_t owner = segment_of(item);
    const Span whole = this->windows.segment(owner);
    this->finish(owner, whole.end - whole.begin, column, totals);
  }
};

/// Reduces along the first axis of `data`.
template <class Space, class R, class E, class Store>
void reduce_grouped(DeviceCall<Space>& call, const char* name, const R& reducer, E data, Index<E::rank> extents,
                    const Grouping& grouping, const Store& store) {
  /// Bounds the memory of the pieces, whatever the number of entries, and still fills a large device.
  constexpr index_t max_window_cells = index_t{1} << 19U;
  const index_t width = product(extents, 1);
  const index_t mean_length = grouping.entries / grouping.segments;
  const index_t length = larger(larger(block_entries, smaller(mean_length, 32 * block_entries / width)),
                                ceil_div(grouping.entries, larger(max_window_cells / width, 1)));
  const bool may_be_long = (grouping.length > 0 ? grouping.length : grouping.entries) > length;
  const index_t window_count = may_be_long ? ceil_div(grouping.entries, length) : 0;
  const Windows windows{grouping, length, grouping.longest > length ? window_count : 0};
  auto* const pieces = call.template scratch<typename R::Total>("pieces", 2 * windows.count, width).data;
  const bool is_column_major = votes_for_first_axis(data) > 0;

  const auto reduce = [&]<class Data, int N>(const Data& rows, std::integral_constant<int, N> /*tile*/) {
    const ReduceEntries<R, Data, Store, N> work{{reducer, store, windows, width, pieces}, rows, extents};
    reduce_items(call, name, work,
                 {.items = 2 * windows.count + grouping.segments,
                  .row_tiles = width / N,
                  .length = smaller(mean_length, length),
                  .row_bytes = width * index_t{sizeof(value_t<E>)},
                  .is_column_major = is_column_major,
                  .left_out = 2 * (window_count - windows.count)});
  };
  // The totals of a team must fit its scratch memory, and a tile of results its thread's registers.
  constexpr bool fits =
      device_tile<E> <= 8 && max_team_size * device_tile<E> * sizeof(typename R::Total) <= max_scratch_bytes;
  constexpr int tile = E::rank > 1 && fits ? device_tile<E> : 1;
  if constexpr (E::rank > 1) extents = joined_extents(extents, fewer(data.join(extents), E::rank - 1));
  if constexpr (is_wide<E, tile>) {
    bool can = extents[E::rank - 1] % tile == 0 && store.template takes<tile>();
    const auto rows = aligned<tile>(data, can);
    can ? reduce(rows, std::integral_constant<int, tile>{}) : reduce(data, std::integral_constant<int, 1>{});
  } else {
    reduce(data, std::integral_constant<int, tile>{});
  }
  const bool is_by_segment = grouping.segments <= windows.count;
  reduce_with_teams(call, {"fold", "pieces of long segments"},
                    FoldPieces<R, Store>{{reducer, store, windows, width, pieces}, is_by_segment},
                    {.items = is_by_segment ? grouping.segments : windows.count,
                     .row_tiles = width,
                     .length = smaller(windows.count, larger(mean_length / length, 64)),
                     .are_few = is_by_segment});
}

/// Reduces all the elements of `data`, taken in row-major order.
template <class Space, class R, class E, class Store>
void reduce_flat(DeviceCall<Space>& call, const char* name, const R& reducer, const E& data,
                 const Index<E::rank>& extents, const Grouping& grouping, const Store& store) {
  const Index<1> size{product(extents)};
  reduce_grouped(call, name, reducer, reshaped<0>(data, extents, size), size, grouping, store);
}

}  // namespace segue::detail::inline SEGUE_TARGET

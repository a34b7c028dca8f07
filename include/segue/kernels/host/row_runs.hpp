#pragma once

#include <segue/kernels/host/runs.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Entries that are rows. A tile of the result stays in registers for the whole run.
template <class Monoid, class E>
struct RowRuns {
  using Partial = typename Monoid::Partial;
  static constexpr int last = E::rank - 1;
  static constexpr int width = reducer_lanes<Monoid, E::lane_bytes>;

  Monoid monoid;
  E data;
  Index<E::rank> extents;
  Grouping grouping;

  void operator()(const Runs& runs, Partial* to) const {
    if (runs.columns <= max_packs * width) return reduce_tiles(runs, to);
    // Each tile is a pass over the rows, and memory gives the parts of a row faster if they are asked for together.
    for (index_t first = 0, end = 0; first < runs.count; first = end) {
      while (end < runs.count && runs.bounds[end] - runs.bounds[first] < pass_entries) ++end;
      reduce_tiles({runs.bounds + first, end - first, runs.first_column, runs.columns}, to + first * runs.columns);
    }
  }

 private:
  /// A row wider than a tile takes several passes, each over about this many entries. Passes over all the entries, to
  /// keep some columns of a gathered table in the cache, are slower.
  static constexpr index_t pass_entries = 16;
  /// The ids and weights of this many entries stay in the cache.
  static constexpr index_t max_unfetched = index_t{1} << 17;
  static constexpr bool has_heavy_state = simd::is_pair<Partial> && !has_leaders<Monoid>;
  static constexpr int weight = E::weight + (has_heavy_state || !reducers::takes_packs<Monoid> ? 12 : 0);
  static constexpr bool is_light = weight <= 4;
  /// Large tiles pay for light work only, and cost compile time.
  static constexpr index_t max_packs = weight >= max_inlined_weight || has_heavy_state                    ? 1
                                       : weight >= max_inlined_weight / 2                                 ? 2
                                       : is_light && width * sizeof(Partial) < 64 && !has_leaders<Monoid> ? 8
                                                                                                          : 4;

  SEGUE_NOINLINE void reduce_tiles(const Runs& runs, Partial* to) const {
    Index<E::rank> at = unravel_axes<1, E::rank>(runs.first_column, extents);
    for (index_t done = 0; done < runs.columns; at[last] = 0, next_line<1>(at, extents)) {
      const index_t begin = at[last];
      const index_t end = smaller(extents[last], begin + runs.columns - done);
      cover_with_tiles<width, max_packs>(begin, end, [&](index_t first, index_t tiles, auto lanes) {
        for (at[last] = first; tiles > 0; --tiles, at[last] += lanes.count(), done += lanes.count())
          reduce_tile(runs, at, lanes, to + done);
      });
    }
  }

  /// Reduces one tile of columns, of every run.
  template <int N>
  SEGUE_NOINLINE void reduce_tile(const Runs& runs, const Index<E::rank>& at, Lanes<width, N> lanes,
                                  Partial* to) const {
    // A copy, so that the compiler need not fear that a store has changed it.
    const RowRuns self = *this;
    if constexpr (is_light && E::rank == 2 && std::is_base_of_v<reducers::Sum<typename Monoid::Input>, Monoid> &&
                  width > 1) {
      // Adding light rows is mostly bookkeeping, and in these copies of the loop the compiler knows most of it.
      if (has_unit_steps(self.data)) {
        if constexpr (N == 1) {
          if (grouping.entries <= max_unfetched)
            return lanes.count() == width ? self.add_packs(runs, at, {}, to) : self.add_packs(runs, at, lanes, to);
        }
        if (self.grouping.order == nullptr) return self.loop(runs, at, lanes, to);
      }
    }
    self.loop(runs, at, lanes, to);
  }

  /// For rows of at most one pack. The loop is so short that the processor itself looks far enough ahead.
  SEGUE_HOST_INLINE void add_packs(const Runs runs, Index<E::rank> at, Lanes<width, 1> lanes, Partial* to) const {
    at[0] = 0;
    index_t position = runs.bounds[0];
    for (index_t run = 1; run <= runs.count; ++run, to += runs.columns) {
      auto state = simd::splat_tile(monoid.identity(), lanes);
      for (const index_t end = runs.bounds[run]; position < end; ++position) {
        const index_t entry = grouping.entry(position);
        add(state, data.template load<last>(moved<0>(at, entry), lanes), entry, lanes);
      }
      simd::store_tile(to, state, lanes);
    }
  }

  template <int N>
  SEGUE_HOST_INLINE void loop(const Runs runs, Index<E::rank> at, Lanes<width, N> lanes, Partial* to) const {
    const IndexPointer order = grouping.order;
    constexpr bool is_stored = std::is_same_v<E, Strided<value_t<E>, E::rank>>;
    constexpr bool fetches_once = prefetches_sparingly && !is_stored;
    const bool is_stream = is_stored && N > 1 && order == nullptr;
    const index_t end_of_prefetch = is_stream && prefetches_sparingly ? 0 : grouping.entries - 2 * far_steps;
    at[0] = 0;
    index_t position = runs.bounds[0];
    for (index_t run = 1; run <= runs.count; ++run, to += runs.columns) {
      auto state = simd::splat_tile(first_state(monoid), lanes);
      const index_t begin = position;
      if constexpr (!is_stored && N > 1) {
        // Beside so many gathered rows, a processor's own prefetcher falls behind with their indices.
        if (order == nullptr) {
          data.template prefetch<no_axis, Cache::first>(moved<0>(at, begin + source_block), Lanes<1, 1>{});
          data.template prefetch<no_axis, Cache::first>(moved<0>(at, begin + source_block + 16), Lanes<1, 1>{});
        }
      }
      for (const index_t end = runs.bounds[run]; position < end; ++position) {
        index_t entry = position;
        if (__builtin_expect(position < end_of_prefetch, 1)) {
          index_t near = position + near_steps;
          index_t far = position + far_steps;
          if (order != nullptr) {
            // Out of order, even a gather's index misses the cache, so it is asked for before the row that it names.
            data.template prefetch<no_axis, Cache::second>(moved<0>(at, order[far + far_steps]), Lanes<1, 1>{});
            entry = order[entry];
            near = order[near];
            far = order[far];
          }
          data.template prefetch<last, (fetches_once ? Cache::both : Cache::second)>(moved<0>(at, far), lanes);
          if (!fetches_once) data.template prefetch<last, Cache::first>(moved<0>(at, near), lanes);
        } else {
          entry = grouping.entry(position);
        }
        add(state, data.template load<last>(moved<0>(at, entry), lanes), has_leaders<Monoid> ? position - begin : entry,
            lanes);
      }
      if constexpr (has_leaders<Monoid>) {
        store_leaders(to, state, lanes, begin, position);
      } else {
        simd::store_tile(to, state, lanes);
      }
    }
  }

  template <class States, int N>
  SEGUE_HOST_INLINE void store_leaders(Partial* to, const States& state, Lanes<width, N> lanes, index_t begin,
                                       index_t end) const {
    Tile<typename Leader<Monoid>::Value, width, N> values;
    Tile<typename Leader<Monoid>::Place, width, N> places;
    SEGUE_UNROLL
    for (int k = 0; k < N; ++k) {
      values[k] = state[k].first;
      places[k] = state[k].second;
    }
    const auto best = simd::spill(values, lanes);
    const auto found = simd::spill(places, lanes);
    for (int i = 0; i < lanes.count(); ++i) {
      simd::keep_loop(i);
      to[i] = Leader<Monoid>::of_run(best[i], found[i], begin, end, grouping.order);
    }
  }

  /// A leader takes the entry's place in the run for its number.
  template <class States, class Values, int N>
  SEGUE_HOST_INLINE void add(States& state, const Values& values, index_t entry, Lanes<width, N> lanes) const {
    if constexpr (has_leaders<Monoid>) {
      const auto place = simd::splat<width>(static_cast<typename Leader<Monoid>::Place>(entry));
      SEGUE_UNROLL
      for (int k = 0; k < N; ++k) state[k] = Leader<Monoid>::after(state[k], values[k], place);
    } else if constexpr (reducers::takes_packs<Monoid> || width == 1) {
      SEGUE_UNROLL
      for (int k = 0; k < N; ++k) state[k] = reducers::take(monoid, state[k], values[k], entry);
    } else {
      const auto a = simd::spill(state, lanes);
      const auto b = simd::spill(values, lanes);
      state = simd::tabulate<Partial>(lanes, [&](int i) SEGUE_INLINE_LAMBDA { return monoid.combine(a[i], b[i]); });
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET

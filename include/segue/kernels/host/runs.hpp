#pragma once

// The inner loops of a grouped reduction. A run is a segment, or a block of a long one, so it needs no wide type.

#include <segue/expr/grouping.hpp>
#include <segue/functions/reducers.hpp>
#include <segue/kernels/host/evaluator_source.hpp>
#include <segue/kernels/host/leaders.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Some columns of the runs `[bounds[i], bounds[i + 1])`.
struct Runs {
  const index_t* bounds;
  index_t count;
  index_t first_column;
  index_t columns;
  /// Those of the block, if its pass produces them.
  const void* rows = nullptr;
};

/// Writes one row of `columns` states for each run.
template <class Partial>
using ReduceRuns = FunctionRef<void(const Runs&, Partial*)>;

template <class Monoid, int... LaneBytes>
inline constexpr int reducer_lanes = simd::lanes_for<simd::lane_bytes<typename Monoid::Input>,
                                                     simd::lane_bytes<typename StateInRun<Monoid>::type>, LaneBytes...>;

template <class Monoid>
inline constexpr bool has_leaders = false;
template <class T, reducers::Towards Side>
inline constexpr bool has_leaders<reducers::Winner<T, Side>> = true;

template <class Monoid>
SEGUE_HOST_INLINE auto first_state([[maybe_unused]] const Monoid& monoid) {
  if constexpr (has_leaders<Monoid>) {
    return Leader<Monoid>::start();
  } else {
    return monoid.identity();
  }
}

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
    const bool is_stream = std::is_same_v<E, Strided<value_t<E>, E::rank>> && N > 1 && order == nullptr;
    const index_t end_of_prefetch = is_stream && !prefetches_streams ? 0 : grouping.entries - 2 * far_steps;
    at[0] = 0;
    index_t position = runs.bounds[0];
    for (index_t run = 1; run <= runs.count; ++run, to += runs.columns) {
      auto state = simd::splat_tile(first_state(monoid), lanes);
      const index_t begin = position;
      if constexpr (!std::is_same_v<E, Strided<value_t<E>, E::rank>> && N > 1) {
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
          data.template prefetch<last, Cache::second>(moved<0>(at, far), lanes);
          data.template prefetch<last, Cache::first>(moved<0>(at, near), lanes);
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

/// Entries that are single elements. The lanes lie across the entries of a run, and are combined at its end.
template <class Monoid>
struct ElementRuns {
  using Input = typename Monoid::Input;
  using Partial = typename Monoid::Partial;
  static constexpr int width = reducers::takes_packs<Monoid> ? reducer_lanes<Monoid> : 1;
  static constexpr index_t buffer_entries = fitting_stack<Input>(larger(width, 8) * block_entries);
  static_assert(buffer_entries >= width * block_entries, "each lane needs room for a whole run");
  /// Runs of a few entries are common, and a branch on their length is mispredicted. Two masked loads cost less.
  static constexpr int short_run =
      simd::register_bytes >= 32 && width > 1 && width < 16 && !simd::is_pair<Partial> ? 2 * width : width;
  using State = simd::Pack<typename StateInRun<Monoid>::type, width>;

  Monoid monoid;
  /// By position in the grouping, not by entry.
  Source<Input> data;
  IndexPointer order;

  SEGUE_NOINLINE void operator()(const Runs& runs, Partial* to) const {
    BlockReader<Input, buffer_entries> reader(data);
    const index_t* const bounds = runs.bounds;
    const index_t count = runs.count;
    const Input* by_position = data.in_memory;
    index_t buffer_end = data.in_memory != nullptr ? bounds[count] : bounds[0];
    for (index_t first = 0; first < count; first += width) {
      const auto group = static_cast<int>(smaller(width, count - first));
      if (bounds[first + group] > buffer_end) {
        buffer_end = smaller(bounds[first] + buffer_entries, bounds[count]);
        by_position = simd::displaced(reader.read(bounds[first], buffer_end - bounds[first]), -bounds[first]);
      }
      Array<State, width> states;
      if (group < width) states = simd::splat_tile(first_state(monoid), Lanes<width, width>{});
      const bool are_tiny = short_run > width && bounds[first + group] - bounds[first] <= width * width / 2;
      for (index_t run = 0, begin = bounds[first]; run < group; ++run) {
        simd::keep_loop(run);
        const index_t end = bounds[first + run + 1];
        // Masked loads do not set off every processor's own prefetcher.
        simd::prefetch<Cache::first>(simd::displaced(by_position, begin + source_block));
        const Input* const values = simd::displaced(by_position, begin);
        if constexpr (has_leaders<Monoid>) {
          states.items[run] = leaders_of(values, end - begin);
        } else {
          // With a lane of the identity in it, one pack gives the same bits as two.
          states.items[run] = are_tiny && end - begin < width ? lift_first(values, begin, static_cast<int>(end - begin))
                                                              : reduce(values, begin, end - begin);
        }
        begin = end;
      }
      combine_lanes<width / 2>(states);
      // A sum starts from +0, also where its entries fill every lane.
      if constexpr (reducers::keeps_sums<Monoid>)
        states[0] = monoid.combine(simd::splat<width>(monoid.identity()), states[0]);
      if constexpr (has_leaders<Monoid>) {
        for (int run = 0; run < group; ++run) {
          const auto [value, place] = simd::lane(states[0], run);
          to[first + run] = Leader<Monoid>::of_run(value, place, bounds[first + run], bounds[first + run + 1], order);
        }
      } else {
        simd::store_first(to + first, states[0], group);
      }
    }
  }

 private:
  /// Lanes past the run's end keep the worst value, at a place after every entry's.
  SEGUE_HOST_INLINE State leaders_of(const Input* values, index_t length) const {
    using Lead = Leader<Monoid>;
    auto places = simd::count_from<width>(typename Lead::Place{0});
    const auto worst = simd::splat<width>(Lead::start().first);
    State best{worst, places};
    index_t i = 0;
    for (; i + width <= length; i += width, places = places + decltype(places)(width))
      best = Lead::after(best, simd::load<width>(values + i), places);
    const auto rest = static_cast<int>(length - i);
    const auto last = simd::convert<typename Lead::Value>(simd::load_first<width>(values + i, rest));
    return Lead::after(best, simd::select(simd::first_lanes<width>(rest), last, worst), places);
  }

  SEGUE_HOST_INLINE auto lift(const simd::Pack<Input, width>& pack, index_t position, int count) const {
    if constexpr (reducers::is_positional<Monoid>) {
      if (order == nullptr) return monoid.lift(pack, simd::count_from<width>(position));
      return monoid.lift(pack, order.is_narrow()
                                   ? simd::convert<index_t>(simd::load_first<width>(order.narrow() + position, count))
                                   : simd::load_first<width>(order.wide() + position, count));
    } else {
      return monoid.lift(pack);
    }
  }

  /// Up to a pack of entries, and the identity in the other lanes.
  SEGUE_HOST_INLINE State lift_first(const Input* values, index_t position, int count) const {
    const State state = lift(simd::load_first<width>(values, count), position, count);
    if constexpr (reducers::keeps_sums<Monoid>) return state;
    return simd::select(simd::first_lanes<width>(count), state, simd::splat<width>(monoid.identity()));
  }

  SEGUE_HOST_INLINE State reduce(const Input* values, index_t position, index_t length) const {
    // The odd entries come first, so that a short run takes no branch.
    const bool is_short = __builtin_expect(length <= short_run, 1);
    const auto odd = static_cast<int>(is_short ? length : (length - 1) % short_run + 1);
    const int first = odd < width ? odd : width;
    State state = lift_first(values, position, first);
    if constexpr (short_run > width)
      state = monoid.combine(state, lift_first(values + first, position + first, odd - first));
    if (is_short) return state;
    const auto pack = [&](index_t number)
                          SEGUE_INLINE_LAMBDA { return simd::load<width>(values + odd + number * width); };
    if constexpr (requires { monoid.of_packs(1, pack); }) {
      return monoid.combine(state, monoid.of_packs((length - odd) / width, pack));
    } else {
      for (index_t i = odd; i < length; i += width)
        state = monoid.combine(state, lift(simd::load<width>(values + i), position + i, width));
      return state;
    }
  }

  /// Leaves the combined lanes of state `i` in lane `i` of the first. Each step halves the states, so no lane idles.
  template <int Distance>
  SEGUE_HOST_INLINE void combine_lanes(Array<State, width>& states) const {
    if constexpr (Distance > 0) {
      for (int i = 0; i < Distance; ++i) {
        if constexpr (simd::is_pair<Partial>) simd::keep_loop(i);
        states[i] = monoid.combine(simd::partners<Distance, false>(states[i], states[i + Distance]),
                                   simd::partners<Distance, true>(states[i], states[i + Distance]));
      }
      combine_lanes<Distance / 2>(states);
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET

#pragma once

#include <segue/kernels/host/runs.hpp>

namespace segue::detail::inline SEGUE_TARGET {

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
      if constexpr (takes_runs_across) {
        if (group == width && try_across(bounds + first, by_position, to + first)) continue;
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
      if constexpr (has_leaders<Monoid>) {
        for (int run = 0; run < group; ++run) {
          const auto [value, place] = simd::lane(states[0], run);
          to[first + run] = Leader<Monoid>::of_run(value, place, bounds[first + run], bounds[first + run + 1], order);
        }
      } else {
        simd::store_first(to + first, finished(states[0]), group);
      }
    }
  }

 private:
  static constexpr bool takes_runs_across = simd::register_bytes >= 32 &&
                                            width * sizeof(Input) == simd::register_bytes && sizeof(Input) == 4 &&
                                            !simd::is_pair<Partial> && !reducers::is_positional<Monoid>;

  /// A sum starts from +0, also where its entries fill every lane.
  SEGUE_HOST_INLINE State finished(const State& state) const {
    if constexpr (reducers::keeps_sums<Monoid>) return monoid.combine(simd::splat<width>(monoid.identity()), state);
    return state;
  }

  /// Gives each of a pack of runs a lane, if together they fit two packs and each is short. Their entries meet in the
  /// order of `combine_lanes`, so the bits are the same.
  SEGUE_HOST_INLINE bool try_across(const index_t* bounds, const Input* by_position, Partial* to) const {
    constexpr int longest = 8;
    using Places = simd::Pack<std::int32_t, width>;
    const index_t span = bounds[width] - bounds[0];
    if (span > 2 * width) return false;
    const auto places = [&](const index_t* from) SEGUE_INLINE_LAMBDA {
      const auto half = [&](int skipped) SEGUE_INLINE_LAMBDA {
        return simd::convert<std::int32_t>(simd::load<width / 2>(from + skipped) - simd::splat<width / 2>(bounds[0]));
      };
      return joined(half(0), half(width / 2));
    };
    const Places begins = places(bounds);
    const Places lengths = places(bounds + 1) - begins;
    if (simd::any(lengths > Places(longest))) return false;

    const Input* const values = simd::displaced(by_position, bounds[0]);
    simd::prefetch<Cache::first>(simd::displaced(values, source_block));
    const auto early = static_cast<int>(smaller(span, width));
    const auto low = simd::load_first<width>(values, early);
    const auto high = simd::load_first<width>(simd::displaced(values, early), static_cast<int>(span) - early);
    Array<State, longest> states;
    SEGUE_UNROLL
    for (int k = 0; k < longest; ++k) {
      states[k] = simd::select(lengths > Places(k), monoid.lift(lanes_at(low, high, begins + Places(k))),
                               simd::splat<width>(monoid.identity()));
    }
    SEGUE_UNROLL
    for (int k = longest - 1; k > 0; --k) {
      const int distance = k >= 4 ? 4 : k >= 2 ? 2 : 1;
      states[k - distance] = monoid.combine(states[k - distance], states[k]);
    }
    simd::store(to, finished(states[0]));
    return true;
  }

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

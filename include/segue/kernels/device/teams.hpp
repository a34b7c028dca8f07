#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <segue/expr/grouping.hpp>
#include <segue/kernels/device/call.hpp>
#include <segue/simd/tile.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// The positions that one item of a team reduction covers. An item with nothing to do is not live.
struct Span {
  index_t begin = 0;
  index_t end = 0;
  bool is_live = false;
};

/// Reduces a list of items, each a span of rows, with teams. A team's threads lie first across the tiles of a row, so
/// that loads coalesce, then across an item's entries, then across items. No warp size is assumed, and threads combine
/// in a fixed tree, so the bits repeat.
///
/// `Work` has `span(item)`, `accumulate(span, lane, lanes, column)`, `store(item, span, column, totals)` and `reducer`.
template <class Team, class Work>
struct TeamReduction {
  using Totals = typename Work::Totals;

  Work work;
  index_t items;
  index_t row_tiles;
  int column_lanes = 1;
  int entry_lanes = 1;

  SEGUE_INLINE index_t units(int team_size) const {
    return ceil_div(items, team_size / (column_lanes * entry_lanes)) * ceil_div(row_tiles, column_lanes);
  }

  SEGUE_INLINE void operator()(const Team& team) const {
    auto* const shared = team_scratch<Totals>(team, team.team_size());
    const int thread = team.team_rank();
    const int entry_lane = thread / column_lanes % entry_lanes;
    const int threads_per_item = column_lanes * entry_lanes;
    const index_t strips = ceil_div(row_tiles, column_lanes);
    const index_t unit_count = units(team.team_size());

    for (index_t unit = team.league_rank(); unit < unit_count; unit += team.league_size()) {
      const index_t item = unit / strips * (team.team_size() / threads_per_item) + thread / threads_per_item;
      const index_t tile = unit % strips * column_lanes + thread % column_lanes;
      const Span span = item < items && tile < row_tiles ? work.span(item) : Span{};
      Totals totals = work.accumulate(span, entry_lane, entry_lanes, tile * Work::tile);
      for (int distance = entry_lanes / 2; distance > 0; distance /= 2) {
        shared[thread] = totals;
        team.team_barrier();
        if (entry_lane < distance) combine_into(work.reducer, totals, shared[thread + distance * column_lanes]);
        team.team_barrier();
      }
      if (span.is_live && entry_lane == 0) work.store(item, span, tile * Work::tile, totals);
    }
  }
};

template <class R, class Total, class State, int N>
SEGUE_INLINE void combine_into(const R& reducer, Array<Total, N>& totals, const Array<State, N>& states) {
  SEGUE_UNROLL
  for (int k = 0; k < N; ++k) totals[k] = reducer.combine(totals[k], simd::convert<Total>(states[k]));
}

/// The same with one thread for each tile of each item, which needs no team, scratch memory or barrier.
template <class Work>
struct ThreadReduction {
  Work work;
  Index<2> items_by_tiles;
  bool is_column_major;

  SEGUE_INLINE void operator()(index_t thread) const {
    const Index<2> at = unravel(thread, items_by_tiles, is_column_major);
    const Span span = work.span(at[0]);
    if (span.is_live) work.store(at[0], span, at[1] * Work::tile, work.accumulate(span, 0, 1, at[1] * Work::tile));
  }
};

struct ItemSizes {
  index_t items;
  index_t row_tiles;
  /// How many entries an item typically has.
  index_t length;
  index_t row_bytes = 0;
  /// Whether neighbouring entries lie closer together than the elements of one.
  bool is_column_major = false;
  /// The items cannot fill the device, so each column gets as many threads as its entries can use.
  bool are_few = false;
  /// Items that a plan knows to be empty. They still count in the choice of a method, on which the bits depend.
  index_t left_out = 0;
};

/// A thread that gets fewer of an item's entries than this costs more in barriers than it saves.
inline constexpr index_t entries_per_lane = 8;

template <class Space, class Work>
void reduce_with_teams(DeviceCall<Space>& call, const Label& label, const Work& work, const ItemSizes& sizes) {
  if (sizes.items == 0) return;
  constexpr std::size_t scratch_bytes = max_team_size * sizeof(typename Work::Totals);
  static_assert(scratch_bytes <= max_scratch_bytes);
  const auto power_of_two_within = [](index_t limit) {
    return static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(larger(limit, 1))));
  };

  TeamReduction<typename DeviceCall<Space>::Team, Work> kernel{work, sizes.items, sizes.row_tiles};
  const int team_size = call.team_size(kernel, scratch_bytes);
  const index_t useful_lanes = smaller(sizes.length / entries_per_lane, team_size);
  const index_t room = sizes.are_few ? team_size / power_of_two_within(useful_lanes) : team_size;
  kernel.column_lanes = sizes.is_column_major ? 1 : power_of_two_within(smaller(2 * kernel.row_tiles - 1, room));
  kernel.entry_lanes = power_of_two_within(smaller(useful_lanes, team_size / kernel.column_lanes));
  call.run_teams(label, kernel.units(team_size), team_size, scratch_bytes, kernel);
}

/// Threads share an item only if it is long, or if they would otherwise be too few or read scraps of cache lines.
template <class Space, class Work>
void reduce_items(DeviceCall<Space>& call, const char* name, const Work& work, const ItemSizes& sizes) {
  const index_t threads = (sizes.items + sizes.left_out) * sizes.row_tiles;
  const bool rows_coalesce = !sizes.is_column_major && sizes.row_bytes >= 64;
  if (sizes.length >= 2 * entries_per_lane &&
      !(rows_coalesce && sizes.length <= block_entries && threads >= concurrency(call.instance()) / 2)) {
    return reduce_with_teams(call, {name, "fused reduction by teams"}, work, sizes);
  }
  for_each(call, {name, "fused reduction, a thread for each tile of the result"}, sizes.items * sizes.row_tiles,
           ThreadReduction<Work>{work, {sizes.items, sizes.row_tiles}, sizes.is_column_major});
}

}  // namespace segue::detail::inline SEGUE_TARGET

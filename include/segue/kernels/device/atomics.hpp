#pragma once

#include <cstddef>
#include <segue/functions/reducers.hpp>
#include <segue/kernels/device/check.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <class R>
inline constexpr bool is_sum = std::is_same_v<typename R::Monoid, reducers::Sum<typename R::Input>>;

/// Reducers that a device's own atomics can do, and whose result does not depend on the order in which they land.
template <class R>
concept Atomic = R::ignores_order && std::is_arithmetic_v<typename R::Total> && sizeof(typename R::Total) >= 4 &&
                 (is_sum<R> || (Integer<typename R::Total> && requires { R::side; }));

template <Atomic R, class T>
SEGUE_INLINE void combine_atomically(T* cell, T value) {
  if constexpr (is_sum<R>) {
    Kokkos::atomic_add(cell, value);
  } else if constexpr (R::side == reducers::Towards::largest) {
    Kokkos::atomic_fetch_max(cell, value);
  } else {
    Kokkos::atomic_fetch_min(cell, value);
  }
}

template <class R>
struct AtomicTable {
  R reducer;
  typename R::Total* totals;
  /// Null for a plain reducer.
  index_t* counts;
  index_t segments;
  index_t width;

  /// Clears one cell.
  SEGUE_INLINE void operator()(index_t cell) const {
    totals[cell] = reducer.identity();
    if constexpr (!R::is_plain) counts[cell / width] = 0;
  }
};

/// With few cells each team fills a table in its scratch memory, and adds that to the whole one at the end.
template <class Team, class R, class E, class Ids>
struct AtomicKernel {
  using Total = typename R::Total;

  AtomicTable<R> table;
  E data;
  Index<E::rank> extents;
  FlatIndices<Ids> ids;
  index_t scratch_cells;

  SEGUE_INLINE void operator()(const Team& team) const {
    const index_t thread = team.team_rank();
    const index_t threads = team.team_size();
    Total* const totals = scratch_cells > 0 ? team_scratch<Total>(team, scratch_cells) : table.totals;
    for (index_t cell = thread; cell < scratch_cells; cell += threads) totals[cell] = table.reducer.identity();
    team.team_barrier();

    const index_t size = product(extents);
    for (index_t i = team.league_rank() * threads + thread; i < size; i += team.league_size() * threads) {
      const Index<E::rank> at = unravel(i, extents);
      const index_t id = ids(at[0]);
      if (!in_range(id, table.segments)) continue;
      const index_t column = i - at[0] * table.width;
      combine_atomically<R>(totals + id * table.width + column, table.reducer.lift(data.get(at)));
      if constexpr (!R::is_plain) {
        if (column == 0) Kokkos::atomic_add(table.counts + id, index_t{1});
      }
    }

    team.team_barrier();
    for (index_t cell = thread; cell < scratch_cells; cell += threads) {
      if (totals[cell] != table.reducer.identity()) combine_atomically<R>(table.totals + cell, totals[cell]);
    }
  }
};

template <class R, class Store>
struct FinishTable {
  AtomicTable<R> table;
  Store store;

  SEGUE_INLINE void operator()(index_t cell) const {
    store(cell,
          reducers::result_of(table.reducer, table.totals[cell], R::is_plain ? 0 : table.counts[cell / table.width]));
  }
};

template <class R, class E, class Space>
constexpr bool allows_own_order(std::type_identity<DeviceCall<Space>> /*backend*/) {
  return Atomic<R>;
}

/// Reduces by unsorted ids with atomics.
template <class Space, Atomic R, class E, class Ids, class Store>
void reduce_in_own_order(DeviceCall<Space>& call, Schedule /*atomics*/, const char* name, const R& reducer,
                         const E& data, const Index<E::rank>& extents, const Ids& ids, const IndexRule& rule,
                         bool refuses_bad, const Store& store) {
  using Total = typename R::Total;
  constexpr index_t max_scratch_cells = 32768 / sizeof(Total);
  constexpr index_t entries_per_thread = 16;
  const index_t segments = rule.limits[0];
  const index_t width = product(extents, 1);
  const index_t cells = segments * width;
  const AtomicTable<R> table{reducer, call.template scratch<Total>("tables", cells).data,
                             call.template scratch<index_t>("counts", R::is_plain ? 0 : segments).data, segments,
                             width};
  if (refuses_bad) check_rule(call, ids, {extents[0]}, rule);
  for_each(call, {"clear", "the table"}, cells, table);

  const index_t scratch_cells = cells <= max_scratch_cells ? cells : 0;
  const std::size_t scratch_bytes = static_cast<std::size_t>(scratch_cells) * sizeof(Total);
  const AtomicKernel<typename DeviceCall<Space>::Team, R, E, Ids> kernel{
      table, data, extents, {ids, {extents[0]}}, scratch_cells};
  const int team_size = call.team_size(kernel, scratch_bytes);
  const index_t teams = ceil_div(product(extents), larger(entries_per_thread * team_size, 4 * scratch_cells));
  call.run_teams({name, "fused reduction with atomics"}, teams, team_size, scratch_bytes, kernel);

  if constexpr (Store::is_output) call.before_writing_output();
  for_each(call, {"fold", "the table"}, cells, FinishTable<R, Store>{table, store});
}

}  // namespace segue::detail::inline SEGUE_TARGET

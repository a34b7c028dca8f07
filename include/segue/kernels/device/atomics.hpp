#pragma once

#include <cstddef>
#include <limits>
#include <segue/functions/reducers.hpp>
#include <segue/kernels/device/check.hpp>
#include <segue/kernels/device/map.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Reducers that a device's own atomics can do, and whose result does not depend on the order in which they land.
template <class R>
concept Atomic =
    reducers::ignores_order<R> && std::is_arithmetic_v<typename R::Total> && sizeof(typename R::Total) >= 4 &&
    (reducers::keeps_sums<R> || (Integer<typename R::Total> && requires { R::side; }));

template <Atomic R, class T>
SEGUE_INLINE void combine_atomically(T* cell, T value) {
  if constexpr (reducers::keeps_sums<R>) {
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
    if constexpr (reducers::needs_count<R>) counts[cell / width] = 0;
  }
};

/// Adding one integer over and over is counting. A device does that in 32 bits of its scratch memory with one
/// instruction, and in 64 with a loop.
template <class R, class E>
inline constexpr bool is_count = reducers::keeps_sums<R> && Integer<typename R::Total> && is_constant<E>;

/// With few cells each team fills a table in its scratch memory, and adds that to the whole one at the end.
template <class Team, class R, class E, class Ids>
struct AtomicKernel {
  using Total = typename R::Total;
  using Local = std::conditional_t<is_count<R, E>, unsigned, Total>;

  AtomicTable<R> table;
  E data;
  Index<E::rank> extents;
  FlatIndices<Ids> ids;
  index_t scratch_cells;
  bool is_column_major;

  SEGUE_INLINE void operator()(const Team& team) const {
    if (scratch_cells == 0) {
      return for_each_element(team,
                              [&](index_t cell, Total term) { combine_atomically<R>(table.totals + cell, term); });
    }
    const auto nothing = static_cast<Local>(table.reducer.identity());
    Local* const local = team_scratch<Local>(team, scratch_cells);
    for (index_t cell = team.team_rank(); cell < scratch_cells; cell += team.team_size()) local[cell] = nothing;
    team.team_barrier();
    for_each_element(team, [&](index_t cell, Total term) {
      combine_atomically<R>(local + cell, is_count<R, E> ? Local{1} : static_cast<Local>(term));
    });
    team.team_barrier();
    for (index_t cell = team.team_rank(); cell < scratch_cells; cell += team.team_size()) {
      if (local[cell] != nothing) combine_atomically<R>(table.totals + cell, total_of(local[cell]));
    }
  }

 private:
  template <class Add>
  SEGUE_INLINE void for_each_element(const Team& team, const Add& add) const {
    const index_t threads = team.team_size();
    const index_t size = product(extents);
    for (index_t i = team.league_rank() * threads + team.team_rank(); i < size; i += team.league_size() * threads) {
      const Index<E::rank> at = unravel(i, extents, is_column_major);
      const index_t id = ids(at[0]);
      if (!in_range(id, table.segments)) continue;
      index_t column = 0;
      SEGUE_UNROLL
      for (int axis = 1; axis < E::rank; ++axis) column = column * extents[axis] + at[axis];
      add(id * table.width + column, table.reducer.lift(data.get(at)));
      if constexpr (reducers::needs_count<R>) {
        if (column == 0) Kokkos::atomic_add(table.counts + id, index_t{1});
      }
    }
  }

  SEGUE_INLINE Total total_of(Local local) const {
    if constexpr (is_count<R, E>) {
      return simd::multiply(static_cast<Total>(local), Total{table.reducer.lift(data.value)});
    } else {
      return local;
    }
  }
};

template <class R, class Store>
struct FinishTable {
  AtomicTable<R> table;
  Store store;

  SEGUE_INLINE void operator()(index_t cell) const {
    const index_t count = reducers::needs_count<R> ? table.counts[cell / table.width] : 0;
    store.template write<false>(
        cell, Array<typename R::Result, 1>{reducers::result_of(table.reducer, table.totals[cell], count)});
  }
};

template <class R, class E, class Space>
constexpr bool allows_own_order(std::type_identity<DeviceCall<Space>> /*backend*/) {
  return Atomic<R>;
}

/// Reduces by unsorted ids with atomics.
template <class Space, Atomic R, class E, class Ids, class Store>
void reduce_in_own_order(DeviceCall<Space>& call, Schedule /*atomics*/, const ReductionSizes& sizes, const char* name,
                         const R& reducer, const E& data, const Index<E::rank>& extents, const Ids& ids,
                         const IndexSpec& spec, bool refuses_bad, const Store& store) {
  using Total = typename R::Total;
  using Kernel = AtomicKernel<typename DeviceCall<Space>::Team, R, E, Ids>;
  constexpr index_t max_scratch_cells = max_scratch_bytes / sizeof(typename Kernel::Local);
  constexpr index_t entries_per_thread = 16;
  const index_t cells = sizes.segments * sizes.width;
  const AtomicTable<R> table{
      reducer, call.template scratch<Total>("tables", cells).data,
      call.template scratch<index_t>("counts", reducers::needs_count<R> ? sizes.segments : 0).data, sizes.segments,
      sizes.width};
  if (refuses_bad) check_spec(call, ids, {extents[0]}, spec);
  for_each(call, {"clear", "the table"}, cells, table);

  const bool may_overflow = is_count<R, E> && extents[0] > std::numeric_limits<unsigned>::max();
  const index_t scratch_cells = cells <= max_scratch_cells && !may_overflow ? cells : 0;
  const std::size_t scratch_bytes = static_cast<std::size_t>(scratch_cells) * sizeof(typename Kernel::Local);
  const Kernel kernel{table, data, extents, {ids, {extents[0]}}, scratch_cells, votes_for_first_axis(data) > 0};
  const int team_size = call.team_size(kernel, scratch_bytes);
  const index_t teams = ceil_div(product(extents), larger(entries_per_thread * team_size, 4 * scratch_cells));
  call.run_teams({name, "fused reduction with atomics"}, teams, team_size, scratch_bytes, kernel);

  for_each(call, {"fold", "the table"}, cells, FinishTable<R, Store>{table, store});
}

}  // namespace segue::detail::inline SEGUE_TARGET

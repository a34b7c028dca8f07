#pragma once

// What the inner loops of a grouped reduction share. A run is a segment, or a block of a long one, so it needs no wide
// type.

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

}  // namespace segue::detail::inline SEGUE_TARGET

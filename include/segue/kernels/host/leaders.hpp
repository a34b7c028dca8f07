#pragma once

// `argmax` and `argmin` within a run. Its entries come in order, so a later one leads only if it is better, and a place
// in it is small enough for lanes as narrow as the values.

#include <cstdint>
#include <segue/expr/grouping.hpp>
#include <segue/functions/reducers.hpp>
#include <segue/simd/tile.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// The best value of each lane so far, and its place in the run.
template <class Winner>
struct Leader {
  using Value = compute_t<typename Winner::Input>;
  using Place = std::conditional_t<sizeof(Value) == 8, std::int64_t, std::int32_t>;
  using State = simd::Pair<Value, Place>;

  /// If no value beats the worst, the first has won.
  SEGUE_HOST_INLINE static State start() { return {reducers::worst<Value, Winner::side>(), 0}; }

  template <class States, class V, class Places>
  SEGUE_HOST_INLINE static States after(const States& best, const V& next, const Places& places) {
    const auto value = simd::convert<Value>(next);
    // The best value does not wait for the comparison, which takes several times as long as a maximum.
    constexpr bool is_max = Winner::side == reducers::Towards::largest;
    const auto stays = (is_max ? value <= best.first : value >= best.first) || simd::is_nan(best.first);
    return {is_max ? simd::maximum(best.first, value) : simd::minimum(best.first, value),
            simd::select(stays, best.second, places)};
  }

  /// The reducer's own state for the run at these positions.
  SEGUE_HOST_INLINE static typename Winner::Partial of_run(Value value, Place place, index_t begin, index_t end,
                                                           IndexPointer order) {
    if (begin == end) return Winner{}.identity();
    return {value, order != nullptr ? order[begin + place] : begin + place};
  }
};

/// What the inner loops keep for each lane.
template <class Monoid>
struct StateInRun : std::type_identity<typename Monoid::Partial> {};
template <class T, reducers::Towards Side>
struct StateInRun<reducers::Winner<T, Side>> : std::type_identity<typename Leader<reducers::Winner<T, Side>>::State> {};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE

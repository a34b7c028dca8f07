#pragma once

#include <segue/simd/pack.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

template <class Mask, class V, class F, class... Arguments>
SEGUE_NOINLINE V replace_lanes(Mask is_done, V result, const F& of_one, Arguments... arguments) {
  for (int i = 0; i < lanes_of<V>; ++i) {
    // Under -ffast-math this loop could otherwise call a vector library, which gives other bits.
    if (!lane(is_done, i)) result.raw[i] = of_one(as_written(lane(arguments, i))...);
  }
  return result;
}

/// `result` where `is_done`, and elsewhere `of_one` of that lane's arguments. It is for cases that are rare.
template <class Mask, class V, class F, class... Arguments>
SEGUE_INLINE V or_else_by_lane(const Mask& is_done, const V& result, const F& of_one, const Arguments&... arguments) {
  if constexpr (lanes_of<V> == 1) {
    return is_done ? result : of_one(arguments...);
  } else {
    return __builtin_expect(any(!is_done), 0) ? replace_lanes(is_done, result, of_one, arguments...) : result;
  }
}

/// `of_one` of every lane.
template <class F, class V>
SEGUE_INLINE V by_lane(const F& of_one, const V& x) {
  return or_else_by_lane(splat<lanes_of<V>>(false), x, of_one, x);
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

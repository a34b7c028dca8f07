#pragma once

#include <segue/simd/pack.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

template <class Mask, class V, class F, class... Arguments>
SEGUE_NOINLINE V replace_lanes(Mask is_done, V result, const F& of_one, Arguments... arguments) {
  for (int i = 0; i < lanes_of<V>; ++i) {
    if (!lane(is_done, i)) result.raw[i] = of_one(lane(arguments, i)...);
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

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

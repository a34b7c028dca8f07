#pragma once

#include <segue/simd/by_lane.hpp>
#include <segue/simd/library.hpp>
#include <segue/simd/series.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

#ifdef SEGUE_SIMD_BYTES

/// xsimd's two are of use only for `float`: its `erfc` of a `double` has 11 digits. They compare with infinity, which
/// -ffast-math makes undefined. And on SSE2, reordering undoes the rounding in their `exp`.
#if defined(SEGUE_FAST_MATH) || (defined(SEGUE_MAY_REORDER_UNSEEN) && defined(__SSE2__) && !defined(__SSE4_2__))
template <class V>
inline constexpr bool has_library_erf = false;
#else
template <class V>
inline constexpr bool has_library_erf = sizeof(element_of<V>) == 4;
#endif

/// From here on `erf` is 1 as a `float`, and xsimd's `erfc` loses its digits.
inline constexpr float max_erf_argument = 4;

template <class V>
SEGUE_INLINE V bounded_for_erf(const V& x) {
  return opaque(select(x > V(-max_erf_argument), minimum(x, V(max_erf_argument)), V(-max_erf_argument)));
}

template <class V>
SEGUE_INLINE V erf(const V& x) {
  if constexpr (has_library_erf<V>) {
    return select(is_nan(x), x, library::erf(bounded_for_erf(x)));
  } else {
    return by_lane([](auto one) { return math::erf(one); }, x);
  }
}

/// What `x * x` loses by rounding, for a `float` below 16 in size.
template <class V>
SEGUE_INLINE V lost_from_square(const V& x) {
  using series::minus;
  using series::plus;
  // The head has so few bits that its own square is exact.
  const V head = plus(plus(x, 0x1.8p15), -0x1.8p15);
  return plus(minus(multiply(head, head), multiply(x, x)), multiply(minus(x, head), plus(x, head)));
}

template <class V>
SEGUE_INLINE V erfc(const V& x) {
  const auto of_one = [](auto one) { return math::erfc(one); };
  if constexpr (has_library_erf<V>) {
    const V bounded = bounded_for_erf(x);
    const V rough = library::erfc(bounded);
    // xsimd's tail is a multiple of `exp(-x * x)`, which magnifies the rounding of that square.
    const V excess = select(x > V(1.0F), multiply(rough, lost_from_square(bounded)), V(0.0F));
    return or_else_by_lane(x <= V(max_erf_argument), series::minus(rough, excess), of_one, x);
  } else {
    return by_lane(of_one, x);
  }
}

#else

using math::erf;
using math::erfc;

#endif

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

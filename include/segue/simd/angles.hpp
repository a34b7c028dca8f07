#pragma once

// The inverse trigonometric functions.

#include <numbers>
#include <segue/simd/classify.hpp>
#include <segue/simd/library.hpp>
#include <segue/simd/series.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

#ifdef SEGUE_SIMD_BYTES

using library::acos;
using library::asin;
using library::atan;

/// xsimd's is NaN for two zeros or two infinities, and its `y / x` may overflow. Here the angle is measured from the
/// nearer axis.
template <class V>
SEGUE_INLINE V atan2(const V& y, const V& x) {
  const V zero = constant<V>(0);
  const auto is_steep = fabs(y) > fabs(x);
  const V across = select(is_steep, fabs(x), fabs(y));
  const V along = select(is_steep, fabs(y), fabs(x));
  const V near = atan(select(across == along, select(along == zero, zero, constant<V>(1)), quotient(across, along)));
  const V acute = select(is_steep, series::minus(constant<V>(std::numbers::pi / 2), near), near);
  return signed_like(y, select(has_sign(x), series::minus(constant<V>(std::numbers::pi), acute), acute));
}

#else

using math::acos;
using math::asin;
using math::atan;
using math::atan2;

#endif

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

#pragma once

// The cube root, and the length of a pair.

#include <limits>
#include <segue/simd/by_lane.hpp>
#include <segue/simd/exact.hpp>
#include <segue/simd/library.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

/// Two numbers times a power of two, at which the sum of their squares neither overflows nor underflows.
template <class V>
struct ScaledPair {
  V scale;
  V inverse_scale;
  V squares;

  SEGUE_INLINE ScaledPair(const V& a, const V& b) {
    constexpr double far = sizeof(element_of<V>) == 4 ? 0x1p48 : 0x1p384;
    const auto is_huge = fabs(a) > constant<V>(far) || fabs(b) > constant<V>(far);
    const auto is_tiny = fabs(a) < constant<V>(1 / far) && fabs(b) < constant<V>(1 / far);
    const V up = constant<V>(far * far);
    const V down = constant<V>(1 / (far * far));
    scale = select(is_huge, down, select(is_tiny, up, constant<V>(1)));
    inverse_scale = select(is_huge, up, select(is_tiny, down, constant<V>(1)));
    squares = multiply(multiply(a, scale), multiply(a, scale)) + multiply(multiply(b, scale), multiply(b, scale));
  }
};

#ifdef SEGUE_SIMD_BYTES

template <class V>
SEGUE_INLINE V cbrt(const V& x) {
#ifdef SEGUE_FAST_MATH
  // xsimd's then fails on the largest numbers.
  return by_lane([](auto one) { return math::cbrt(one); }, x);
#else
  // xsimd 13 scales a subnormal double wrongly. icpx would take a test against the least normal one for a test of 0.
  const auto is_tiny = fabs(x) < V(2 * std::numeric_limits<element_of<V>>::min());
  const V root = library::cbrt(select(is_tiny, multiply(x, constant<V>(0x1p54)), x));
  return select(is_tiny, multiply(root, constant<V>(0x1p-18)), root);
#endif
}

/// xsimd's squares its arguments as they are.
template <class V>
SEGUE_INLINE V hypot(const V& a, const V& b) {
  const V largest(std::numeric_limits<element_of<V>>::max());
  const ScaledPair<V> pair(a, b);
  // An infinity wins even against NaN.
  return select(fabs(a) > largest, fabs(a),
                select(fabs(b) > largest, fabs(b), multiply(sqrt(pair.squares), pair.inverse_scale)));
}

#else

using math::cbrt;
using math::hypot;

#endif

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

#pragma once

// Sines, cosines and tangents. xsimd reduces an argument by a method that the other lanes choose, so there a value
// would depend on its neighbours.

#include <cstdint>
#include <numbers>
#include <segue/simd/by_lane.hpp>
#include <segue/simd/series.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

#ifdef SEGUE_SIMD_BYTES

namespace series {

/// Up to here, the product of a count of quarter turns with each of the first three parts of a quarter turn is exact.
template <class V>
inline constexpr double max_angle = Format<V>::is_wide ? 1e6 : 6000;
template <class V>
inline constexpr Array<double, 4> quarter_turn =
    Format<V>::is_wide ? Array<double, 4>{0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104}
                       : Array<double, 4>{0x1.922p0, -0x1.2aep-18, -0x1.deap-31, 0x1.184698p-44};

/// The series of the sine, if `Power` is 1, or of the cosine, if it is 0, without its first term and over `r^Power`.
template <int Power, class V>
SEGUE_INLINE V later_terms(const V& square) {
  constexpr int terms = (Format<V>::is_wide ? 9 : 5) - Power;
  constexpr auto factors = [] {
    Array<double, terms + 1> result{1};
    for (int n = 1; n <= terms; ++n) result[n] = -result[n - 1] / ((2 * n + Power) * (2 * n + Power - 1));
    return result;
  }();
  V sum = times(square, factors[terms]);
  SEGUE_UNROLL
  for (int n = terms - 1; n >= 1; --n) sum = multiply(plus(sum, factors[n]), square);
  return sum;
}

/// The sine of `x` and some quarter turns.
template <int Quarters, class V>
SEGUE_INLINE V sine(const V& x) {
  using Counts = Like<std::int32_t, V>;
  const V k = nearbyint(times(x, 2 * std::numbers::inv_pi));
  // The reduced angle is `r + tail`. Without what its roundings lose, a result can be off by two in the last place.
  V r = minus(x, times(k, quarter_turn<V>[0]));
  V tail = times(k, -quarter_turn<V>[3]);
  SEGUE_UNROLL
  for (int part = 1; part < 3; ++part) {
    const V step = times(k, quarter_turn<V>[part]);
    const V next = minus(r, step);
    tail = plus(tail, minus(minus(r, next), step));
    r = next;
  }
  const V square = multiply(r, r);
  const Counts quarter = convert_in_range<std::int32_t>(k) + Counts(Quarters);
  const V size = select((quarter & Counts(1)) == Counts(0), plus(r, plus(multiply(r, later_terms<1>(square)), tail)),
                        plus(minus(later_terms<0>(square), multiply(r, tail)), 1));
  return select((quarter & Counts(2)) == Counts(0), size, V(-size));
}

template <int Quarters, class V, class F>
SEGUE_INLINE V sine_or_else(const V& x, const F& of_one) {
  const auto is_moderate = fabs(x) <= constant<V>(max_angle<V>);
  return or_else_by_lane(is_moderate, sine<Quarters>(select(is_moderate, x, constant<V>(0))), of_one, x);
}

}  // namespace series

template <class V>
SEGUE_INLINE V sin(const V& x) {
  // The reduction loses the sign of a zero.
  return select(x == constant<V>(0), x, series::sine_or_else<0>(x, [](auto angle) { return math::sin(angle); }));
}

template <class V>
SEGUE_INLINE V cos(const V& x) {
  return series::sine_or_else<1>(x, [](auto angle) { return math::cos(angle); });
}

template <class V>
SEGUE_INLINE V tan(const V& x) {
  const auto is_moderate = fabs(x) <= constant<V>(series::max_angle<V>);
  const V angle = select(is_moderate, x, constant<V>(0));
  const V ratio = select(x == constant<V>(0), x, quotient(series::sine<0>(angle), series::sine<1>(angle)));
  return or_else_by_lane(is_moderate, ratio, [](auto one) { return math::tan(one); }, x);
}

#else

using math::cos;
using math::sin;
using math::tan;

#endif

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

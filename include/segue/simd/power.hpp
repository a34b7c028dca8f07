#pragma once

// Powers. xsimd's `exp(b * log(a))` misses exact ones, such as those of 2 and 10.

#include <limits>
#include <numbers>
#include <segue/simd/by_lane.hpp>
#include <segue/simd/memory.hpp>
#include <segue/simd/series.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

struct LibraryPower {
  template <class T>
  SEGUE_INLINE T operator()(T base, T exponent) const {
#ifdef __INTEL_LLVM_COMPILER
    // Intel's library takes some huge fractions for odd numbers.
    if ((base == 0 || is_infinite(base)) && math::floor(exponent) != exponent) base = math::fabs(base);
#endif
    return math::pow(base, exponent);
  }
};

#ifdef SEGUE_SIMD_BYTES

namespace series {

/// `factors[0] + factors[1] * x + ...`, as two chains that do not wait for each other.
template <int N, class V>
SEGUE_INLINE V polynomial(const V& x, const Array<double, N>& factors) {
  static_assert(N % 2 == 0);
  const V square = multiply(x, x);
  const auto pair = [&](int n) SEGUE_INLINE_LAMBDA { return plus(times(x, factors[n + 1]), factors[n]); };
  V sum = pair(N - 2);
  SEGUE_UNROLL
  for (int n = N - 4; n >= 0; n -= 2) sum = plus(multiply(sum, square), pair(n));
  return sum;
}

// These two keep 35 bits, so a power that a float can hold comes out exact.

/// Of normal, positive floats.
template <class Floats>
SEGUE_INLINE Like<double, Floats> wide_log2(const Floats& x) {
  using V = Like<double, Floats>;
  const auto [k, f] = split_power_of_two(x);
  const V s = quotient(convert<double>(f), plus(convert<double>(f), 2));
  const V atanh =
      multiply(s, polynomial<8>(multiply(s, s), {1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11, 1. / 13, 1. / 15}));
  return plus(times(atanh, 2 * std::numbers::log2e), convert<double>(k));
}

template <class V>
SEGUE_INLINE Like<float, V> narrow_exp2(const V& binades) {
  const V limit(200.0);
  const V bounded = select(binades < -limit, V(-limit), select(binades > limit, limit, binades));
  const V whole = nearbyint(bounded);
  const V rest =
      polynomial<10>(times(minus(bounded, whole), std::numbers::ln2),
                     {1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880});
  return convert<float>(multiply(rest, two_to(whole)));
}

}  // namespace series

template <class V>
SEGUE_NOINLINE V power_of_floats(V base, V exponent) {
  constexpr int count = lanes_of<V>;
  const V largest(std::numeric_limits<float>::max());
  const auto is_ordinary = base >= V(std::numeric_limits<float>::min()) && base <= largest && fabs(exponent) <= largest;
  Array<float, count> bases;
  Array<float, count> exponents;
  store(&bases[0], select(is_ordinary, base, V(1.0F)));
  store(&exponents[0], select(is_ordinary, exponent, V(1.0F)));
  constexpr int width = count < lanes_for<8> ? count : lanes_for<8>;
  const auto binades = [&](int i) SEGUE_INLINE_LAMBDA {
    return multiply(convert<double>(load<width>(&exponents[i])), series::wide_log2(load<width>(&bases[i])));
  };
  if constexpr (width == count) {
    return or_else_by_lane(is_ordinary, series::narrow_exp2(binades(0)), LibraryPower{}, base, exponent);
  } else {
    // Side by side, the two long chains overlap.
    const Array<Pack<double, width>, 2> halves{binades(0), binades(width)};
    return or_else_by_lane(is_ordinary, joined(series::narrow_exp2(halves[0]), series::narrow_exp2(halves[1])),
                           LibraryPower{}, base, exponent);
  }
}

#endif

/// Whole exponents from -4 to 4 are multiplied out.
template <class V>
SEGUE_INLINE V pow(const V& base, const V& exponent) {
  using Limits = std::numeric_limits<element_of<V>>;
  const auto number = [](int value) SEGUE_INLINE_LAMBDA { return constant<V>(value); };
  const V square = multiply(base, base);
  if (!any(exponent != number(2))) return square;

  const V n = fabs(exponent);
  const auto is_odd = n == number(1) || n == number(3);
  const V low = select(is_odd, base, select(n == number(4), square, number(1)));
  const V product = multiply(low, select(n >= number(2), square, number(1)));
  const auto is_inverse = exponent < number(0);
  const auto is_in_range = fabs(product) >= V(Limits::min()) && fabs(product) <= V(Limits::max());
  const auto is_done = (is_odd || n == number(0) || n == number(2) || n == number(4)) && (!is_inverse || is_in_range);
  const V result = any(is_inverse) ? select(is_inverse, quotient(number(1), product), product) : product;
#ifdef SEGUE_SIMD_BYTES
  if constexpr (sizeof(element_of<V>) == 4)
    return any(!is_done) ? select(is_done, result, power_of_floats(base, exponent)) : result;
#endif
  return or_else_by_lane(is_done, result, LibraryPower{}, base, exponent);
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

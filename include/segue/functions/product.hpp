#pragma once

// A product of floats can leave their range on its way to a result that lies well inside it. So its state is a fraction
// and a power of two. Scaling by such a power is exact, so the fraction rounds just as a plain product would.

#include <segue/functions/arithmetic.hpp>
#include <segue/functions/reducers.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::reducers {

/// `first * 2^second`.
template <class T>
using Scaled = simd::Pair<T, real_t<T>>;

/// Calls `f` on a real number, or on each part of a complex one.
template <class V, class F>
SEGUE_INLINE V map_parts(const V& value, const F& f) {
  if constexpr (Complex<V>) {
    return {f(value.real()), f(value.imag())};
  } else {
    return f(value);
  }
}

template <class V>
SEGUE_INLINE auto largest_part(const V& value) {
  if constexpr (Complex<V>) {
    return simd::maximum(simd::fabs(value.real()), simd::fabs(value.imag()));
  } else {
    return simd::fabs(value);
  }
}

/// Brings a fraction so near 1 that the product of two is a normal number. One step does that for any finite value.
template <class V, class E>
SEGUE_INLINE simd::Pair<V, E> rescaled(const V& fraction, const E& exponent) {
  constexpr bool is_wide = sizeof(simd::element_of<E>) == 8;
  constexpr double bound = is_wide ? 0x1p400 : 0x1p60;
  constexpr double factor = is_wide ? 0x1p700 : 0x1p100;
  constexpr int step = is_wide ? 700 : 100;
  const E size = largest_part(fraction);
  const auto is_large = size > simd::constant<E>(bound);
  const auto is_small = size < simd::constant<E>(1 / bound) && size > simd::constant<E>(0);
  if (__builtin_expect(!simd::any(is_large || is_small), 1)) return {fraction, exponent};

  const auto pick = [&](double if_large, double if_small, double otherwise) SEGUE_INLINE_LAMBDA {
    return simd::select(is_large, simd::constant<E>(if_large),
                        simd::select(is_small, simd::constant<E>(if_small), simd::constant<E>(otherwise)));
  };
  const E scale = pick(1 / factor, factor, 1);
  return {map_parts(fraction, [&](const E& part) SEGUE_INLINE_LAMBDA { return simd::multiply(part, scale); }),
          exponent + pick(step, -step, 0)};
}

template <class T>
SEGUE_INLINE T unscaled(const Scaled<T>& number) {
  if (number.second == 0) return number.first;
  constexpr double beyond_range = 4000;
  const auto exponent = static_cast<int>(simd::minimum(simd::maximum(number.second, -beyond_range), beyond_range));
  return map_parts(number.first, [&](double part) SEGUE_INLINE_LAMBDA { return scaled(part, exponent); });
}

template <class Self, class T>
struct ScaledProduct : Reducer<Self, T, T, Scaled<compute_t<T>>, Scaled<wide_t<T>>> {
  SEGUE_INLINE Scaled<compute_t<T>> identity() const { return {compute_t<T>(1), 0}; }

  template <class V>
  SEGUE_INLINE auto lift(const V& value) const {
    return rescaled(simd::convert<compute_t<T>>(value), simd::constant<simd::Like<real_t<compute_t<T>>, V>>(0));
  }

  template <class V, class E>
  SEGUE_INLINE simd::Pair<V, E> combine(const simd::Pair<V, E>& a, const simd::Pair<V, E>& b) const {
    return rescaled(fn::Multiply{}(a.first, b.first), E(a.second + b.second));
  }

  template <class State>
  SEGUE_INLINE T finish(const State& state) const {
    return simd::convert<T>(unscaled<wide_t<T>>(simd::convert<Scaled<wide_t<T>>>(state)));
  }
};

/// Integers wrap.
template <class T>
struct Product : Accumulator<Product<T>, T> {
  SEGUE_INLINE sum_t<T> identity() const { return 1; }

  template <class State>
  SEGUE_INLINE State combine(const State& a, const State& b) const {
    return simd::multiply(a, b);
  }
};

template <Inexact T>
struct Product<T> : ScaledProduct<Product<T>, T> {};

}  // namespace segue::detail::inline SEGUE_TARGET::reducers
SEGUE_END_PRECISE

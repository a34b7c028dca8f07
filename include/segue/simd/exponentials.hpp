#pragma once

// The relatives of `exp` and `log`.

#include <limits>
#include <numbers>
#include <segue/simd/by_lane.hpp>
#include <segue/simd/classify.hpp>
#include <segue/simd/library.hpp>
#include <segue/simd/math.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

#ifdef SEGUE_SIMD_BYTES

#if defined(SEGUE_FAST_MATH) || defined(SEGUE_MAY_REORDER_UNSEEN)

// Once they are reordered, xsimd's two lose every digit of a small result. These take the steps of `exp` and `log`.

template <class V>
SEGUE_INLINE V expm1_of_moderate(const V& x) {
  const auto [power, rest] = series::split_exp(opaque(x));
  return series::multiply_add(power, rest, series::plus(power, -1));
}

template <class V>
SEGUE_INLINE V log2_of_normal(const V& x) {
  const auto [k, f] = series::split_power_of_two(x);
  return series::multiply_add(series::log_of_split(constant<V>(0), f), constant<V>(std::numbers::log2e), k);
}

#else

template <class V>
SEGUE_INLINE V expm1_of_moderate(const V& x) {
  return library::expm1(x);
}

template <class V>
SEGUE_INLINE V log2_of_normal(const V& x) {
  return library::log2(x);
}

#endif

/// `of_moderate(x)` if `exp(x)` is well short of overflow, and otherwise `of_one(argument)`.
template <class V, class F, class G>
SEGUE_INLINE V growth_or_else(const V& x, const F& of_moderate, const G& of_one, const V& argument) {
  const auto is_moderate = x <= constant<V>(sizeof(element_of<V>) == 4 ? 87 : 708);
  return or_else_by_lane(is_moderate, of_moderate(select(is_moderate, x, constant<V>(0))), of_one, argument);
}

template <class V>
SEGUE_INLINE V expm1(const V& x) {
  // From here down the result is -1.
  const V low = constant<V>(-40);
  const auto of_moderate = [&](const V& bounded) SEGUE_INLINE_LAMBDA {
    return select(x == constant<V>(0), x, expm1_of_moderate(bounded));
  };
  return growth_or_else(select(x < low, low, x), of_moderate, [](auto one) { return math::expm1(one); }, x);
}

// xsimd's hyperbolic functions call its own `exp`, which simd/math.hpp must guard or replace.

template <class V>
SEGUE_INLINE V sinh(const V& x) {
  const auto of_moderate = [&](const V& size) SEGUE_INLINE_LAMBDA {
    const V growth = expm1_of_moderate(size);
    return signed_like(x, series::times(series::plus(growth, quotient(growth, series::plus(growth, 1))), 0.5));
  };
  return growth_or_else(fabs(x), of_moderate, [](auto one) { return math::sinh(one); }, x);
}

template <class V>
SEGUE_INLINE V cosh(const V& x) {
  const auto of_moderate = [](const V& size) SEGUE_INLINE_LAMBDA {
    const V power = exp_of_moderate(size);
    return series::times(series::plus(power, quotient(constant<V>(1), power)), 0.5);
  };
  return growth_or_else(fabs(x), of_moderate, [](auto one) { return math::cosh(one); }, x);
}

/// xsimd 13 scales a subnormal double wrongly.
template <class V>
SEGUE_INLINE V log2(const V& x) {
  using Limits = std::numeric_limits<element_of<V>>;
  const V zero = constant<V>(0);
  const auto is_tiny = x < V(Limits::min());
  const V scaled = log2_of_normal(select(is_tiny, series::times(x, 0x1p64), x));
  const V result = select(x <= V(Limits::max()), select(is_tiny, series::plus(scaled, -64), scaled), x);
  return select(x > zero, result, select(x == zero, constant<V>(-plus_infinity()), constant<V>(not_a_number())));
}

#else

using math::cosh;
using math::expm1;
using math::log2;
using math::sinh;

#endif

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

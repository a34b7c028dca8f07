#pragma once

// Functions that only gradients use.

#include <segue/ops/elementwise.hpp>

namespace segue::detail::inline SEGUE_TARGET {
namespace fn {

/// A product that is 0 wherever the upstream is, even beside NaN. Otherwise the branch that `where` did not take, as in
/// `where(x > 0, sqrt(x), 0)`, would spoil the gradient.
struct Chain : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& upstream, const V& slope) const {
    const V zero = simd::constant<V>(0);
    return simd::select(upstream == zero, zero, simd::multiply(upstream, slope));
  }
};

/// A product that is 0 wherever either factor is.
struct Vanishing : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b) const {
    const V zero = simd::constant<V>(0);
    return simd::select(a != zero && b != zero, simd::multiply(a, b), zero);
  }
};

/// `y * (1 - y)`, with `y` computed once.
struct SigmoidSlope : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& y) const {
    return simd::multiply(y, V(simd::constant<V>(1) - y));
  }
};

/// Whether `a` is the extreme of its segment.
struct EqualOrNan : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& extreme) const {
    return a == extreme || simd::is_nan(a);
  }
};

/// Marks a slope whose own gradient would be wrong.
struct FirstOrderOnly : Marker {};

}  // namespace fn

/// `cast<T>`, but nothing at all if `x` has that type.
template <class T, class X>
constexpr auto cast_unless_same(const X& x) {
  if constexpr (std::is_same_v<element_t<X>, T>) {
    return x;
  } else {
    return cast<T>(x);
  }
}

/// Gradients of 16-bit values travel as `float`, and are rounded once, where they reach the variable.
template <class X>
constexpr auto in_gradient_type(const X& x) {
  return cast_unless_same<gradient_t<element_t<X>>>(x);
}

template <class A, class B>
constexpr auto vanishing(const A& a, const B& b) {
  return apply_alike<element_t<A>, fn::Vanishing>({"chain", "MulNoNan"}, a, b);
}

/// The slopes of `rowwise` travel forwards, so there it is a later factor of 0 that must clear an earlier NaN.
template <class Upstream, class Slope>
constexpr auto chain(const Upstream& upstream, const Slope& slope) {
  using F = std::conditional_t<EntryValue<Upstream>, fn::Vanishing, fn::Chain>;
  return apply_alike<element_t<Upstream>, F>({"chain", "MulNoNan"}, upstream, slope);
}

}  // namespace segue::detail::inline SEGUE_TARGET

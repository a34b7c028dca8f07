#pragma once

// Smooth activations, and their slopes. None takes the exponential of a positive number, or multiplies 0 by infinity.

#include <numbers>
#include <segue/functions/math.hpp>
#include <segue/simd/error_function.hpp>
#include <segue/simd/exponentials.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::fn {

struct Activation : OnPacks {
  static constexpr int weight = 2 * Transcendental::weight;
  /// From this size on, every exponential in an activation is 0.
  static constexpr double far = 1000;

 protected:
  template <class V>
  SEGUE_INLINE static V not_far_below(const V& x) {
    return simd::select(x < simd::constant<V>(-far), simd::constant<V>(-far), x);
  }

  template <class V>
  SEGUE_INLINE static V not_far(const V& x) {
    return simd::select(x > simd::constant<V>(far), simd::constant<V>(far), not_far_below(x));
  }

  /// `exp(-|x|)`.
  template <class V>
  SEGUE_INLINE static V decay(const V& x) {
    return simd::exp(simd::negate(simd::fabs(x)));
  }

  /// `sigmoid(x)` and `sigmoid(-x)`.
  template <class V>
  SEGUE_INLINE static simd::Pair<V, V> sigmoids(const V& x) {
    const V one = simd::constant<V>(1);
    const V small = decay(x);
    const V high = simd::quotient(one, V(one + small));
    const simd::Pair<V, V> rising{simd::multiply(small, high), high};
    return simd::select(x < simd::constant<V>(0), rising, simd::Pair<V, V>{rising.second, rising.first});
  }

  /// The chance that a standard normal number is below `x`.
  template <class V>
  SEGUE_INLINE static V normal_below(const V& x) {
    return simd::multiply(simd::erfc(simd::multiply(x, simd::constant<V>(-std::numbers::sqrt2 / 2))),
                          simd::constant<V>(0.5));
  }
};

struct Softplus : Activation {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    return Relu{}(x) + simd::as_written(simd::log1p(decay(x)));
  }
};

struct Elu : Activation {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    const V zero = simd::constant<V>(0);
    return simd::select(x > zero, x, simd::expm1(simd::select(x > zero, zero, x)));
  }
};

struct Silu : Activation {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    return simd::multiply(not_far_below(x), sigmoids(x).first);
  }
};

struct SiluSlope : Activation {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    const auto [gate, rest] = sigmoids(x);
    return simd::multiply(gate, V(simd::constant<V>(1) + simd::multiply(not_far(x), rest)));
  }
};

struct Gelu : Activation {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    return simd::multiply(not_far_below(x), normal_below(x));
  }
};

struct GeluSlope : Activation {
  /// Of the standard normal density.
  static constexpr double peak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    using simd::multiply;
    const V near = not_far(x);
    const V bell = simd::exp(multiply(multiply(near, near), simd::constant<V>(-0.5)));
    return normal_below(x) + multiply(multiply(near, simd::constant<V>(peak)), bell);
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET::fn
SEGUE_END_PRECISE

#pragma once

// The functions of C's library that take only real numbers.

#include <segue/functions/math.hpp>
#include <segue/simd/angles.hpp>
#include <segue/simd/classify.hpp>
#include <segue/simd/error_function.hpp>
#include <segue/simd/exponentials.hpp>
#include <segue/simd/roots.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::fn {

#define SEGUE_REAL_FUNCTION(Name, function)                            \
  struct Name : Transcendental {                                       \
    template <class V, class... More>                                  \
    SEGUE_INLINE V operator()(const V& x, const More&... more) const { \
      return simd::function(x, more...);                               \
    }                                                                  \
  };

SEGUE_REAL_FUNCTION(Tan, tan)
SEGUE_REAL_FUNCTION(Asin, asin)
SEGUE_REAL_FUNCTION(Acos, acos)
SEGUE_REAL_FUNCTION(Atan, atan)
SEGUE_REAL_FUNCTION(Atan2, atan2)
SEGUE_REAL_FUNCTION(Sinh, sinh)
SEGUE_REAL_FUNCTION(Cosh, cosh)
SEGUE_REAL_FUNCTION(Erf, erf)
SEGUE_REAL_FUNCTION(Erfc, erfc)
SEGUE_REAL_FUNCTION(Expm1, expm1)
SEGUE_REAL_FUNCTION(Log2, log2)
SEGUE_REAL_FUNCTION(Cbrt, cbrt)
SEGUE_REAL_FUNCTION(Hypot, hypot)

#undef SEGUE_REAL_FUNCTION

/// `a / (a * a + b * b)`, which is a slope of `atan2`, with no square out of range.
struct OverSquares : OnPacks {
  static constexpr int weight = 2;

  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b) const {
    using simd::multiply;
    const simd::ScaledPair<V> pair(a, b);
    return multiply(multiply(multiply(a, pair.scale), simd::quotient(simd::constant<V>(1), pair.squares)), pair.scale);
  }
};

/// The root of a sum of squares. Its slope at 0 is 0.
struct NormRoot : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& squares) const {
    return simd::sqrt(squares);
  }
};

struct Sign : OnPacks {
  static constexpr Slope slope_kind = Slope::zero;

  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    const V zero = simd::constant<V>(0);
    const V unless_positive = simd::select(x == zero, zero, simd::select(simd::is_nan(x), x, simd::constant<V>(-1)));
    return simd::select(x > zero, simd::constant<V>(1), unless_positive);
  }
};

struct IsNan : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& x) const {
    return simd::past_infinity(x) > 0;
  }
};

struct IsFinite : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& x) const {
    return simd::past_infinity(x) < 0;
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET::fn
SEGUE_END_PRECISE

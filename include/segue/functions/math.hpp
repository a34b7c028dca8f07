#pragma once

#include <segue/functions/arithmetic.hpp>
#include <segue/functions/complex.hpp>
#include <segue/functions/function.hpp>
#include <segue/simd/math.hpp>
#include <segue/simd/power.hpp>
#include <segue/simd/trigonometry.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::fn {

struct Transcendental : OnPacks {
  static constexpr int weight = 4;
};

#define SEGUE_ANALYTIC_FUNCTION(Name, Base, function) \
  struct Name : Base {                                \
    template <class V>                                \
    SEGUE_INLINE V operator()(const V& x) const {     \
      if constexpr (Complex<V>) {                     \
        return complex_math::function(x);             \
      } else {                                        \
        return simd::function(x);                     \
      }                                               \
    }                                                 \
  };

SEGUE_ANALYTIC_FUNCTION(Sqrt, OnPacks, sqrt)
SEGUE_ANALYTIC_FUNCTION(Exp, Transcendental, exp)
SEGUE_ANALYTIC_FUNCTION(Log, Transcendental, log)
SEGUE_ANALYTIC_FUNCTION(Tanh, Transcendental, tanh)
SEGUE_ANALYTIC_FUNCTION(Sin, Transcendental, sin)
SEGUE_ANALYTIC_FUNCTION(Cos, Transcendental, cos)

#undef SEGUE_ANALYTIC_FUNCTION

/// The root of what may be a sum of squares. Only its gradient differs.
struct Length : Sqrt {
  bool is_certain = false;
};

struct Log1p : Transcendental {
  SEGUE_INLINE auto operator()(const auto& x) const { return simd::log1p(x); }
};

struct Rsqrt : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    return simd::quotient(simd::constant<V>(1), simd::sqrt(x));
  }
};

struct Sigmoid : Transcendental {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    const V one = simd::constant<V>(1);
    const V small = simd::exp_of_moderate(-simd::fabs(x));
    return simd::quotient(simd::select(x < simd::constant<V>(0), small, one), V(one + small));
  }
};

/// `x - peak`, where an infinite peak is no higher than itself, and minus infinity is below every peak.
struct BelowPeak : WithBoundedSlope {
  template <class V>
  SEGUE_INLINE V operator()(const V& x, const V& peak) const {
    const V gap = simd::select(x == peak, simd::constant<V>(0), V(x - peak));
    return simd::select(x == simd::constant<V>(-plus_infinity()), x, gap);
  }
};

/// The exponential of that.
struct ExpBelowPeak : Transcendental {
  template <class V>
  SEGUE_INLINE V operator()(const V& x, const V& peak) const {
    const V zero = simd::constant<V>(0);
    const V power = simd::exp_of_moderate(simd::select(x == peak, zero, V(x - peak)));
    return simd::select(x == simd::constant<V>(-plus_infinity()), zero, power);
  }
};

/// 0 if the total is, as for a dropped entry of a softmax, or for the direction of a vector with no length.
struct FractionOfTotal : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& term, const V& total) const {
    const V zero = simd::constant<V>(0);
    return simd::select(total == zero, zero, simd::quotient(term, total));
  }
};

/// A sum of such exponentials is 0 only if they all are. With 1 in its place, their fractions are 0 and not NaN.
struct OneForZero : WithBoundedSlope {
  template <class V>
  SEGUE_INLINE V operator()(const V& total) const {
    return simd::select(total == simd::constant<V>(0), simd::constant<V>(1), total);
  }
};

#define SEGUE_ROUNDING_FUNCTION(Name, function)      \
  struct Name : OnPacks {                            \
    static constexpr Slope slope_kind = Slope::zero; \
    template <class V>                               \
    SEGUE_INLINE V operator()(const V& x) const {    \
      if constexpr (Real<simd::element_of<V>>) {     \
        return function(x);                          \
      } else {                                       \
        return x;                                    \
      }                                              \
    }                                                \
  };

SEGUE_ROUNDING_FUNCTION(Floor, simd::floor)
SEGUE_ROUNDING_FUNCTION(Ceil, simd::ceil)
SEGUE_ROUNDING_FUNCTION(Round, simd::nearbyint)

#undef SEGUE_ROUNDING_FUNCTION

/// Integers take one lane at a time, since the steps of each depend on its exponent.
struct Power : Transcendental {
  template <class T>
  static constexpr bool takes_packs = Real<T>;

  template <class T>
  SEGUE_INLINE T operator()(T base, T exponent) const {
    if constexpr (Integer<T>) {
      return by_squaring(base, exponent);
    } else if constexpr (Complex<T>) {
      return complex_math::pow(base, exponent);
    } else {
      return simd::pow(base, exponent);
    }
  }

 private:
  /// A negative exponent truncates, as integer division does.
  template <class T>
  SEGUE_INLINE static T by_squaring(T base, T exponent) {
    if constexpr (std::is_signed_v<T>) {
      if (exponent < 0 && base != 1 && base != -1) return 0;
    }
    T result = 1;
    for (auto bits = simd::wrapping(exponent); bits != 0; bits >>= 1U) {
      if ((bits & 1U) != 0) result = simd::multiply(result, base);
      base = simd::multiply(base, base);
    }
    return result;
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET::fn
SEGUE_END_PRECISE

#pragma once

#include <segue/functions/arithmetic.hpp>
#include <segue/functions/function.hpp>
#include <segue/simd/math.hpp>
#include <type_traits>

namespace segue::detail::fn {

struct Transcendental : OnPacks {
  static constexpr int weight = 4;
};

#define SEGUE_ANALYTIC_FUNCTION(Name, Base, real_function, complex_function) \
  struct Name : Base {                                                       \
    template <class V>                                                       \
    SEGUE_INLINE V operator()(const V& x) const {                            \
      if constexpr (Complex<V>) {                                            \
        return complex_function(x);                                          \
      } else {                                                               \
        return real_function(x);                                             \
      }                                                                      \
    }                                                                        \
  };

SEGUE_ANALYTIC_FUNCTION(Sqrt, OnPacks, simd::sqrt, Kokkos::sqrt)
SEGUE_ANALYTIC_FUNCTION(Exp, Transcendental, simd::exp, Kokkos::exp)
SEGUE_ANALYTIC_FUNCTION(Tanh, Transcendental, simd::tanh, Kokkos::tanh)
// xsimd reduces the argument of these by a method that the other lanes choose, so a value would depend on its
// neighbours.
SEGUE_ANALYTIC_FUNCTION(Sin, OnScalars, math::sin, Kokkos::sin)
SEGUE_ANALYTIC_FUNCTION(Cos, OnScalars, math::cos, Kokkos::cos)

#undef SEGUE_ANALYTIC_FUNCTION

struct Log : Transcendental {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    if constexpr (Complex<V>) {
      // Kokkos 3.4 takes the angle from atan, which is wrong in the left half-plane.
      return V(math::log(Abs{}(x)), math::atan2(x.imag(), x.real()));
    } else {
      return simd::log(x);
    }
  }
};

struct Log1p : Transcendental {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    return simd::log1p(x);
  }
};

struct Rsqrt : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    return simd::constant<V>(1) / simd::sqrt(x);
  }
};

struct Sigmoid : Transcendental {
  template <class V>
  SEGUE_INLINE V operator()(const V& x) const {
    const V one = simd::constant<V>(1);
    return one / (one + simd::exp_of_moderate(-x));
  }
};

#define SEGUE_ROUNDING_FUNCTION(Name, function)   \
  struct Name : OnPacks {                         \
    template <class V>                            \
    SEGUE_INLINE V operator()(const V& x) const { \
      if constexpr (Real<simd::element_of<V>>) {  \
        return function(x);                       \
      } else {                                    \
        return x;                                 \
      }                                           \
    }                                             \
  };

SEGUE_ROUNDING_FUNCTION(Floor, simd::floor)
SEGUE_ROUNDING_FUNCTION(Ceil, simd::ceil)
SEGUE_ROUNDING_FUNCTION(Round, simd::nearbyint)

#undef SEGUE_ROUNDING_FUNCTION

/// Whether a function's slope is 0 wherever it has one.
template <class F>
inline constexpr bool is_flat = OneOf<F, Floor, Ceil, Round>;

/// One lane at a time, since xsimd's `exp(b * log(a))` misses exact powers.
struct Power : OnScalars {
  template <class T>
  SEGUE_INLINE T operator()(T base, T exponent) const {
    if constexpr (Integer<T>) {
      return by_squaring(base, exponent);
    } else if constexpr (Complex<T>) {
      if (exponent == T{}) return T(1);
      return base == T{} ? base : Kokkos::exp(exponent * Log{}(base));
    } else {
      return math::pow(base, exponent);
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

}  // namespace segue::detail::fn

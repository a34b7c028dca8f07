#pragma once

#include <segue/functions/complex_arithmetic.hpp>
#include <segue/functions/function.hpp>
#include <segue/simd/math.hpp>
#include <segue/simd/tile.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::fn {

struct Add : WithBoundedSlope {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return simd::add(a, b); }
};

struct Subtract : WithBoundedSlope {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return simd::subtract(a, b); }
};

struct Multiply : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b) const {
    if constexpr (Complex<V>) {
      return complex_math::multiply(a, b);
    } else {
      return simd::multiply(a, b);
    }
  }
};

struct Negate : WithBoundedSlope {
  SEGUE_INLINE auto operator()(const auto& a) const { return simd::negate(a); }
};

struct Square : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a) const { return Multiply{}(a, a); }
};

/// The divisor that makes the lowest integer overflow.
template <class T>
SEGUE_INLINE bool is_minus_one(T value) {
  return std::is_signed_v<T> && value == static_cast<T>(-1);
}

struct Divide : OnPacks {
  template <class T>
  static constexpr bool takes_packs = !Integer<T>;

  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b) const {
    if constexpr (Integer<V>) {
      if (b == 0) return 0;
      return is_minus_one(b) ? simd::negate(a) : static_cast<V>(a / b);
    } else if constexpr (Complex<V>) {
      return complex_math::divide(a, b);
    } else {
      // A division by a power of two may be compiled as a product.
      V quotient = simd::quotient(a, b);
      simd::keep_rounded(quotient);
      return quotient;
    }
  }
};

template <class T>
SEGUE_INLINE T truncated_remainder(T a, T b) {
  if constexpr (Integer<T>) {
    return b == 0 || is_minus_one(b) ? T{0} : static_cast<T>(a % b);
  } else {
    return math::fmod(a, b);
  }
}

/// The remainder of `a / b`, with the sign of `b` if `IsFloored` and otherwise that of `a`.
template <bool IsFloored, class V>
SEGUE_INLINE V remainder_of(const V& a, const V& b) {
  using T = simd::element_of<V>;
  const V zero = simd::constant<V>(0);
  // In a periodic domain `a` is mostly within one period of its result, and then needs no division.
  const V wrapped =
      simd::select(a >= b, simd::subtract(a, b), IsFloored ? simd::select(a < zero, simd::add(a, b), a) : a);
  const auto is_near = Real<T> ? wrapped < b && (wrapped > zero || a >= zero) : wrapped < b && wrapped >= zero;
  // Adding 0 takes the sign off a -0.
  if (__builtin_expect(!simd::any(!(is_near && b > zero)), 1)) return IsFloored ? simd::add(wrapped, zero) : wrapped;

  constexpr simd::Lanes<simd::lanes_of<V>, 1> lanes;
  return simd::tabulate<T>(lanes, [&](int i) SEGUE_INLINE_LAMBDA {
    const T divisor = simd::lane(b, i);
    const T rest = truncated_remainder(simd::lane(a, i), divisor);
    if constexpr (IsFloored && std::is_signed_v<T>) {
      if (rest == 0) return simd::multiply(T{0}, divisor < 0 ? T{-1} : T{1});
      if ((rest < 0) != (divisor < 0)) return simd::add(rest, divisor);
    }
    return rest;
  })[0];
}

/// NumPy's `mod`.
struct Modulo : OnPacks {
  static constexpr int weight = 2;

  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return remainder_of<true>(a, b); }
};

/// `%` is C++'s for integers. For floats C++ has none, so it is NumPy's.
struct Remainder : OnPacks {
  static constexpr int weight = 2;

  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b) const {
    return remainder_of<Real<simd::element_of<V>>>(a, b);
  }
};

struct Abs : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a) const {
    using T = simd::element_of<V>;
    if constexpr (Complex<T>) {
      return math::hypot(a.real(), a.imag());
    } else if constexpr (Real<T>) {
      return simd::fabs(a);
    } else if constexpr (std::is_signed_v<T>) {
      return simd::select(a < V(T{}), simd::negate(a), a);
    } else {
      return a;
    }
  }
};

struct Minimum : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return simd::minimum(a, b); }
};

struct Maximum : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return simd::maximum(a, b); }
};

struct Clamp : WithBoundedSlope {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& low, const V& high) const {
    return simd::minimum(simd::maximum(a, low), high);
  }
};

struct Relu : WithBoundedSlope {
  template <class V>
  SEGUE_INLINE V operator()(const V& a) const {
    const V zero = simd::constant<V>(0);
    return simd::select(a < zero, zero, a);
  }
};

struct LeakyRelu : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& slope) const {
    return simd::select(a < simd::constant<V>(0), simd::multiply(a, slope), a);
  }
};

struct RealPart : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a) const { return a.real(); }
};

struct ImaginaryPart : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a) const { return a.imag(); }
};

}  // namespace segue::detail::inline SEGUE_TARGET::fn
SEGUE_END_PRECISE

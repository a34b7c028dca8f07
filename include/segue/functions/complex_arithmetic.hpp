#pragma once

// Complex products and quotients over the whole range, with the infinities of C's Annex G.

#include <segue/functions/unbounded.hpp>
#include <segue/simd/scalar.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::complex_math {

/// A complex number while it is worked on, in `double` or `Unbounded`.
template <class Number>
struct Parts {
  Number re;
  Number im;
};

template <class Number = double, Complex T>
SEGUE_INLINE Parts<Number> parts_of(const T& z) {
  return {Number(z.real()), Number(z.imag())};
}

template <Complex T, class Number = double>
SEGUE_INLINE T rounded_to(Parts<Number> z) {
  return T(static_cast<real_t<T>>(static_cast<double>(z.re)), static_cast<real_t<T>>(static_cast<double>(z.im)));
}

SEGUE_INLINE bool is_finite(Parts<double> z) { return is_finite(z.re) && is_finite(z.im); }
SEGUE_INLINE bool is_infinite(Parts<double> z) { return is_infinite(z.re) || is_infinite(z.im); }
SEGUE_INLINE bool is_nan(Parts<double> z) { return is_nan(z.re) && is_nan(z.im); }
SEGUE_INLINE bool is_zero(Parts<double> z) { return is_zero(z.re) && is_zero(z.im); }

SEGUE_INLINE Parts<double> times(double factor, Parts<double> z) { return {factor * z.re, factor * z.im}; }
SEGUE_INLINE Parts<double> conjugate(Parts<double> z) { return {z.re, -z.im}; }

/// A finite number that points the way `z` does.
SEGUE_INLINE Parts<double> direction_of(Parts<double> z) {
  const auto part = [infinite = is_infinite(z)](double x) {
    return infinite || is_nan(x) ? times_sign_of(is_infinite(x) ? 1 : 0, x) : x;
  };
  return {part(z.re), part(z.im)};
}

template <class Number>
SEGUE_FUNCTION Parts<Number> product(Parts<Number> a, Parts<Number> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

SEGUE_INLINE double rounded_product(double a, double b) { return simd::rounded_product(a, b); }
SEGUE_INLINE Unbounded rounded_product(Unbounded a, Unbounded b) { return a * b; }
SEGUE_INLINE bool is_smaller(double a, double b) { return math::fabs(a) < math::fabs(b); }
SEGUE_INLINE bool is_smaller(Unbounded a, Unbounded b) { return a.is_smaller_than(b); }

/// Smith's method, with which a real or an imaginary divisor costs each part only one rounding.
template <class Number>
SEGUE_FUNCTION Parts<Number> quotient(Parts<Number> a, Parts<Number> b) {
  if (is_smaller(b.re, b.im)) {
    const Number ratio = b.re / b.im;
    const Number divisor = rounded_product(b.re, ratio) + b.im;
    return {(rounded_product(a.re, ratio) + a.im) / divisor, (rounded_product(a.im, ratio) - a.re) / divisor};
  }
  const Number ratio = b.im / b.re;
  const Number divisor = rounded_product(b.im, ratio) + b.re;
  return {(a.re + rounded_product(a.im, ratio)) / divisor, (a.im - rounded_product(a.re, ratio)) / divisor};
}

template <Complex T>
SEGUE_FUNCTION SEGUE_COLD T multiply_extremes(T left, T right) {
  const T result = rounded_to<T>(product(parts_of<Unbounded>(left), parts_of<Unbounded>(right)));
  const auto a = parts_of(left);
  const auto b = parts_of(right);
  if (!is_nan(parts_of(result)) || !(is_infinite(a) || is_infinite(b))) return result;
  return rounded_to<T>(times(plus_infinity(), product(direction_of(a), direction_of(b))));
}

template <Complex T>
SEGUE_INLINE T multiply(const T& a, const T& b) {
  const auto re = simd::rounded_product(a.real(), b.real()) - simd::rounded_product(a.imag(), b.imag());
  const auto im = simd::rounded_product(a.real(), b.imag()) + simd::rounded_product(a.imag(), b.real());
  // One test serves both parts, since the sum is finite only if they are.
  return is_finite(simd::opaque(re) + simd::opaque(im)) ? T(re, im) : multiply_extremes(a, b);
}

/// Whether products and quotients of three such numbers are in range.
SEGUE_INLINE bool is_ordinary(double x) { return coarse_exponent_of(x) == 0 || is_zero(x); }
SEGUE_INLINE bool is_ordinary(Parts<double> z) { return is_ordinary(z.re) && is_ordinary(z.im); }

/// Products of floats are exact and in range as doubles, so each part is accurate even where it cancels.
SEGUE_INLINE Parts<double> quotient_of(Kokkos::complex<float> a, Kokkos::complex<float> b) {
  const auto [re, im] = product(parts_of(a), conjugate(parts_of(b)));
  const double norm = product(parts_of(b), conjugate(parts_of(b))).re;
  return {re / norm, im / norm};
}

SEGUE_INLINE Parts<double> quotient_of(Kokkos::complex<double> a, Kokkos::complex<double> b) {
  if (is_ordinary(parts_of(a)) && is_ordinary(parts_of(b))) return quotient(parts_of(a), parts_of(b));
  const auto [re, im] = quotient(parts_of<Unbounded>(a), parts_of<Unbounded>(b));
  return {static_cast<double>(re), static_cast<double>(im)};
}

/// The zero or the infinity that a / b stands for where its formula gives only NaN, if there is one.
SEGUE_FUNCTION inline Parts<double> limit_of_quotient(Parts<double> a, Parts<double> b, Parts<double> otherwise) {
  if (is_zero(b)) return times(times_sign_of(plus_infinity(), b.re), a);
  const auto direction = product(direction_of(a), conjugate(direction_of(b)));
  if (is_infinite(a) && is_finite(b)) return times(plus_infinity(), direction);
  if (is_finite(a) && is_infinite(b)) return {times_sign_of(0, direction.re), times_sign_of(0, direction.im)};
  return otherwise;
}

template <Complex T>
SEGUE_FUNCTION SEGUE_NOINLINE T divide(T a, T b) {
  const auto result = quotient_of(a, b);
  return rounded_to<T>(is_nan(result) ? limit_of_quotient(parts_of(a), parts_of(b), result) : result);
}

}  // namespace segue::detail::inline SEGUE_TARGET::complex_math
SEGUE_END_PRECISE

#pragma once

// Complex functions with the range, branch cuts and special values of C's Annex G, which Kokkos's own lack. They work
// in double. None is inlined, so that every kernel gets the same bits.

#include <cstdint>
#include <segue/functions/complex_arithmetic.hpp>
#include <segue/functions/unbounded.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::complex_math {

/// An even power of two to take out of `z`, so that its modulus neither overflows nor loses bits.
SEGUE_INLINE int scale_of(Parts<double> z) {
  return coarse_exponent_of(math::fmax(math::fabs(z.re), math::fabs(z.im)));
}

SEGUE_INLINE double modulus(Parts<double> z, int scale) {
  return math::hypot(scaled(z.re, -scale), scaled(z.im, -scale));
}

template <Complex T>
SEGUE_FUNCTION SEGUE_NOINLINE T sqrt(T value) {
  const auto z = parts_of(value);
  if (is_zero(z)) return rounded_to<T>({0, z.im});
  if (is_infinite(z.im)) return rounded_to<T>({plus_infinity(), z.im});
  const int scale = scale_of(z);
  const double larger = scaled(math::sqrt((modulus(z, scale) + math::fabs(scaled(z.re, -scale))) / 2), scale / 2);
  const double smaller = math::fabs(z.im) / simd::opaque(2 * larger);
  return has_minus_sign(z.re) ? rounded_to<T>({smaller, times_sign_of(larger, z.im)})
                              : rounded_to<T>({larger, times_sign_of(smaller, z.im)});
}

/// |z|^2 - 1, which cancels near the unit circle. So exact terms are summed, largest first, with their errors.
SEGUE_FUNCTION inline double norm_minus_one(Parts<double> z) {
  using simd::opaque;
  const auto upper_half = [](double x) {
    constexpr std::uint64_t unit = std::uint64_t{1} << 27U;
    return from_bits((bits_of(x) + unit / 2) / unit * unit);
  };
  const auto [x, y] = is_smaller(z.re, z.im) ? Parts<double>{z.im, z.re} : z;
  const double a = upper_half(x);
  const double b = upper_half(y);
  const double rest_a = opaque(x - a);
  const double rest_b = opaque(y - b);
  const double terms[] = {a * a, b * b, 2 * a * rest_a, 2 * b * rest_b, rest_a * rest_a, rest_b * rest_b};
  double sum = -1;
  double lost = 0;
  for (const double term : terms) {
    const double next = opaque(sum + term);
    const double taken = opaque(next - sum);
    lost = opaque(lost + opaque(opaque(sum - opaque(next - taken)) + opaque(term - taken)));
    sum = next;
  }
  return sum + lost;
}

template <Complex T>
SEGUE_FUNCTION SEGUE_NOINLINE T log(T value) {
  constexpr double log_of_two = 0.6931471805599453;
  const auto z = parts_of(value);
  const int scale = scale_of(z);
  const double radius = modulus(z, scale);
  const bool is_near_one = scale == 0 && radius > 0.7 && radius < 2;
  return rounded_to<T>({is_near_one ? math::log1p(norm_minus_one(z)) / 2 : math::log(radius) + scale * log_of_two,
                        math::atan2(z.im, z.re)});
}

/// A product in which zero prevails over infinity and NaN, so that a function that is real on an axis stays so.
SEGUE_INLINE double times_or_zero(double a, double b) {
  return is_zero(a) || is_zero(b) ? times_sign_of(times_sign_of(0, a), b) : simd::opaque(a) * simd::opaque(b);
}

/// e^x as e^capped * rest^2, for a finite x whose e^x may be out of range until a sine or a cosine has shrunk it.
struct Growth {
  double capped;
  double rest;
};

SEGUE_INLINE Growth growth_of(double x) {
  constexpr double cap = 700;
  if (!is_finite(x) || math::fabs(x) <= cap) return {x, 1};
  const double excess = simd::opaque(math::fmin(math::fabs(x) - cap, 2 * cap));
  return {times_sign_of(cap, x), math::exp(times_sign_of(excess / 2, x))};
}

/// (a cos(angle) + i b sin(angle)) * rest^2.
SEGUE_FUNCTION inline Parts<double> on_ellipse(double a, double b, double angle, double rest) {
  const auto grown = [rest](double x) { return simd::opaque(simd::opaque(x) * rest) * rest; };
  const double re = is_infinite(a) && !is_finite(angle) ? a : times_or_zero(a, math::cos(angle));
  return {grown(re), grown(times_or_zero(b, math::sin(angle)))};
}

template <Complex T>
SEGUE_FUNCTION SEGUE_NOINLINE T exp(T z) {
  const auto [x, rest] = growth_of(z.real());
  const double radius = math::exp(x);
  return rounded_to<T>(on_ellipse(radius, radius, z.imag(), rest));
}

template <Complex T>
SEGUE_FUNCTION SEGUE_NOINLINE T sin(T z) {
  const auto [y, rest] = growth_of(math::fabs(z.imag()));
  const auto [im, re] = on_ellipse(times_sign_of(math::sinh(y), z.imag()), math::cosh(y), z.real(), rest);
  return rounded_to<T>({re, im});
}

template <Complex T>
SEGUE_FUNCTION SEGUE_NOINLINE T cos(T z) {
  const auto [y, rest] = growth_of(math::fabs(z.imag()));
  return rounded_to<T>(on_ellipse(math::cosh(y), times_sign_of(-math::sinh(y), z.imag()), z.real(), rest));
}

template <Complex T>
SEGUE_FUNCTION SEGUE_NOINLINE T tanh(T z) {
  constexpr double saturation = 20;  // From here on, the real part rounds to 1.
  const auto [x, y] = parts_of(z);
  const double cosine = math::cos(y);
  const double im = math::sin(y) * cosine;
  if (is_infinite(x) || (is_finite(y) && math::fabs(x) > saturation)) {
    const double inverse_cosh = 2 * math::exp(-math::fabs(x));
    return rounded_to<T>({times_sign_of(1, x), times_or_zero(times_or_zero(im, inverse_cosh), inverse_cosh)});
  }
  const double sinh = math::sinh(x);
  const double divisor = sinh * sinh + cosine * cosine;
  return rounded_to<T>({is_zero(x) ? x : sinh * math::cosh(x) / divisor, is_zero(y) ? y : im / divisor});
}

SEGUE_FUNCTION inline Parts<Unbounded> whole_power(Parts<Unbounded> base, int exponent) {
  const int count = exponent < 0 ? -exponent : exponent;
  int bit = 1;
  while (2 * bit <= count) bit *= 2;
  Parts<Unbounded> power = base;
  while ((bit /= 2) != 0) {
    power = product(power, power);
    if ((count & bit) != 0) power = product(power, base);
  }
  return exponent < 0 ? quotient({Unbounded(1), Unbounded(0)}, power) : power;
}

/// As in NumPy, a whole exponent below 100 multiplies, which is exact where the logarithm is not.
template <Complex T>
SEGUE_FUNCTION SEGUE_NOINLINE T pow(T base, T exponent) {
  const auto a = parts_of(base);
  const auto b = parts_of(exponent);
  if (is_zero(b)) return T(1);
  if (is_zero(a) && b.re > 0) return T(0);
  const bool is_small_whole = is_zero(b.im) && math::fabs(b.re) < 100 && b.re == static_cast<int>(b.re);
  if (is_small_whole && is_finite(a) && !is_zero(a)) {
    return rounded_to<T>(whole_power(parts_of<Unbounded>(base), static_cast<int>(b.re)));
  }
  using Wide = Kokkos::complex<double>;
  const Wide logarithm = complex_math::log(rounded_to<Wide>(a));
  return rounded_to<T>(parts_of(complex_math::exp(multiply(rounded_to<Wide>(b), logarithm))));
}

}  // namespace segue::detail::inline SEGUE_TARGET::complex_math
SEGUE_END_PRECISE

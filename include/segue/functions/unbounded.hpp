#pragma once

// A double's sign, class and exponent, read from its bits so that -ffast-math can assume nothing about them.

#include <segue/core/bits.hpp>
#include <segue/simd/scalar.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::complex_math {

using detail::is_finite;
using detail::is_infinite;

SEGUE_INLINE bool is_nan(double x) { return magnitude_bits(x) > infinity_bits; }
SEGUE_INLINE bool is_zero(double x) { return !is_nan(x) && x == 0; }
SEGUE_INLINE bool has_minus_sign(double x) { return bits_of(x) >= sign_bit; }

SEGUE_INLINE double times_sign_of(double x, double y) { return from_bits(bits_of(x) ^ (bits_of(y) & sign_bit)); }

/// -1023 for zero and for subnormal numbers, and 1024 for what is not finite.
SEGUE_INLINE int exponent_of(double x) { return static_cast<int>(magnitude_bits(x) >> 52U) - 1023; }

/// The exponent cut to a multiple of 256, which leaves 0 for any number of ordinary size.
SEGUE_INLINE int coarse_exponent_of(double x) { return exponent_of(x) / 256 * 256; }

/// A number that rounds as a double does, but neither overflows nor underflows until it is made a double again.
class Unbounded {
 public:
  SEGUE_FUNCTION explicit Unbounded(double x, int exponent = 0)
      : fraction_(scaled(x, -exponent_of(x))), exponent_(is_zero(x) ? exponent_of_zero : exponent + exponent_of(x)) {}

  SEGUE_FUNCTION explicit operator double() const { return scaled(fraction_, exponent_); }

  SEGUE_FUNCTION Unbounded operator-() const { return Unbounded(-fraction_, exponent_); }
  SEGUE_FUNCTION Unbounded operator-(Unbounded other) const { return *this + -other; }
  SEGUE_FUNCTION Unbounded operator+(Unbounded other) const {
    const int common = exponent_ < other.exponent_ ? other.exponent_ : exponent_;
    return Unbounded(scaled(fraction_, exponent_ - common) + scaled(other.fraction_, other.exponent_ - common), common);
  }
  SEGUE_FUNCTION Unbounded operator*(Unbounded other) const {
    return Unbounded(fraction_ * other.fraction_, exponent_ + other.exponent_);
  }
  SEGUE_FUNCTION Unbounded operator/(Unbounded other) const {
    return Unbounded(fraction_ / other.fraction_, exponent_ - other.exponent_);
  }

  SEGUE_FUNCTION bool is_smaller_than(Unbounded other) const {
    return math::fabs(static_cast<double>(*this / other)) < 1;
  }

 private:
  /// So low that the other term of a sum always sets the scale.
  static constexpr int exponent_of_zero = -(1 << 24);

  double fraction_;
  int exponent_;
};

}  // namespace segue::detail::inline SEGUE_TARGET::complex_math
SEGUE_END_PRECISE

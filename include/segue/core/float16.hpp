#pragma once

#include <cstdint>
#include <ostream>
#include <segue/core/bits.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue {
namespace detail {

/// Apart from the rest, so that a user's call on a `float16` finds none of segue's own functions by its argument.
namespace short_floats {

/// IEEE 754 binary16.
struct HalfFormat {};
/// The upper half of a `float`.
struct BrainFormat {};

template <class Format>
class ShortFloat;

}  // namespace short_floats

using short_floats::BrainFormat;
using short_floats::HalfFormat;

inline namespace SEGUE_TARGET {

SEGUE_INLINE std::uint16_t encode(HalfFormat /*format*/, float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7fff'ffffU;
  std::uint32_t half = 0;
  if (magnitude >= 0x4780'0000U) {
    half = magnitude > 0x7f80'0000U ? 0x7e00U : 0x7c00U;
  } else if (magnitude < 0x3880'0000U) {
    // Floats near 0.5 are spaced as subnormal halves are, so the addition does the rounding.
    half = bits_as<std::uint32_t>(bits_as<float>(magnitude) + 0.5F) - 0x3f00'0000U;
  } else {
    half = (magnitude - 0x3800'0000U + 0xfffU + ((magnitude >> 13U) & 1U)) >> 13U;
  }
  return static_cast<std::uint16_t>(half | ((bits >> 16U) & 0x8000U));
}

SEGUE_INLINE float decode(HalfFormat /*format*/, std::uint16_t half) {
  const std::uint32_t magnitude = half & 0x7fffU;
  std::uint32_t bits = (magnitude << 13U) + (magnitude >= 0x7c00U ? 0x7000'0000U : 0x3800'0000U);
  if (magnitude < 0x400U) bits = bits_as<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return bits_as<float>(bits | ((half & 0x8000U) << 16U));
}

SEGUE_INLINE std::uint16_t encode(BrainFormat /*format*/, float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  const bool is_nan = (bits & 0x7fff'ffffU) > 0x7f80'0000U;
  return static_cast<std::uint16_t>((is_nan ? bits | 0x40'0000U : bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U);
}

SEGUE_INLINE float decode(BrainFormat /*format*/, std::uint16_t half) {
  return bits_as<float>(std::uint32_t{half} << 16U);
}

/// Clears the low bits, and sets the one above them if any was set. A later rounding, at least two bits further up,
/// then gives what it would have given at first.
template <unsigned Count, class Bits>
SEGUE_INLINE Bits rounded_to_odd(Bits bits) {
  constexpr std::uint64_t low = (std::uint64_t{1} << Count) - 1;
  return (bits | ((bits & low) + low)) & ~low;
}

/// A `double` keeps 13 bits, which is two more than a 16-bit float has, and fits even a subnormal `float`.
inline constexpr unsigned spare_double_bits = 40;

/// A `float` that rounds to the same 16-bit float as `value` does. The nearest `float` may lie on a tie.
template <class T>
SEGUE_INLINE float before_rounding(T value) {
  if constexpr (sizeof(T) < 4 || std::is_same_v<T, float>) {
    return static_cast<float>(value);
  } else {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      if (value / (T{1} << 53U) != 0) value = static_cast<T>(rounded_to_odd<11>(static_cast<std::uint64_t>(value)));
    }
    const auto bits = bits_as<std::uint64_t>(static_cast<double>(value));
    return static_cast<float>(bits_as<double>(rounded_to_odd<spare_double_bits>(bits)));
  }
}

}  // namespace SEGUE_TARGET

/// Two bytes of storage for a `float`, rounded to nearest even. Arithmetic happens in `float`.
template <class Format>
class short_floats::ShortFloat {
 public:
  ShortFloat() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  SEGUE_UNSHARED ShortFloat(T value) : bits_(detail::encode(Format{}, detail::before_rounding(value))) {}

  SEGUE_UNSHARED operator float() const { return detail::decode(Format{}, bits_); }

  friend SEGUE_HOST_UNSHARED std::ostream& operator<<(std::ostream& out, ShortFloat value) {
    return out << static_cast<float>(value);
  }

 private:
  std::uint16_t bits_;
};

}  // namespace detail

using float16 = detail::short_floats::ShortFloat<detail::HalfFormat>;
using bfloat16 = detail::short_floats::ShortFloat<detail::BrainFormat>;

}  // namespace segue
SEGUE_END_PRECISE

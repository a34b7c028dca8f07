#pragma once

// Floating-point numbers as bits. Under -ffast-math a compiler takes every number for finite, and may drop the code
// around an infinity that it can see. So infinities are made, and looked for, through integers that it cannot see.

#include <cstdint>
#include <segue/core/target.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

template <class To, class From>
SEGUE_INLINE To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  // HIP declares a device's `memcpy` in a header that may come after this one.
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

SEGUE_INLINE std::uint64_t unseen(std::uint64_t bits) {
#if defined(SEGUE_FAST_MATH) && !defined(SEGUE_DEVICE_PASS)
  asm("" : "+r"(bits));
#endif
  return bits;
}

inline constexpr std::uint64_t sign_bit = 0x8000'0000'0000'0000;
inline constexpr std::uint64_t infinity_bits = 0x7ff0'0000'0000'0000;

SEGUE_INLINE std::uint64_t bits_of(double x) { return unseen(bits_as<std::uint64_t>(x)); }
SEGUE_INLINE double from_bits(std::uint64_t bits) { return bits_as<double>(unseen(bits)); }
SEGUE_INLINE std::uint64_t magnitude_bits(double x) { return bits_of(x) & ~sign_bit; }

SEGUE_INLINE double plus_infinity() {
  std::uint64_t bits = infinity_bits;
#if defined(SEGUE_MAY_REORDER_UNSEEN) && !defined(SEGUE_DEVICE_PASS)
  // clang's -fno-honor-infinities and -fno-honor-nans define no macro either.
  asm("" : "+r"(bits));
#endif
  return from_bits(bits);
}

SEGUE_INLINE double not_a_number() { return from_bits(bits_of(plus_infinity()) | sign_bit >> 12U); }
SEGUE_INLINE bool is_finite(double x) { return magnitude_bits(x) < infinity_bits; }
SEGUE_INLINE bool is_infinite(double x) { return magnitude_bits(x) == infinity_bits; }

/// The nearest normal number to 2^n.
SEGUE_INLINE double power_of_two(int n) {
  const int biased = 1023 + (n < -1022 ? -1022 : (n > 1023 ? 1023 : n));
  return from_bits(static_cast<std::uint64_t>(biased) << 52U);
}

/// x * 2^n, in two steps since 2^n itself may be out of range.
SEGUE_INLINE double scaled(double x, int n) {
  const auto step = [](double from, int by) { return from_bits(bits_of(from)) * power_of_two(by); };
  return from_bits(bits_of(step(step(x, n / 2), n - n / 2)));
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE

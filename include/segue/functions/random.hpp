#pragma once

// Random numbers as functions of a seed and a counter, for one value or a pack of them.

#include <cstdint>
#include <numbers>
#include <segue/simd/math.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::random {

/// 64 bits in each lane, as two halves, since twice as many of those fit a register.
template <class V>
struct Words {
  V low;
  V high;
};

/// Threefry-2x32 with 20 rounds, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
/// (2011). It needs no multiplication, and one call gives the bits for one element, so no lane waits for another.
template <class V>
SEGUE_INLINE Words<V> threefry(std::uint64_t seed, Words<V> x) {
  const auto low = static_cast<std::uint32_t>(seed);
  const auto high = static_cast<std::uint32_t>(seed >> 32U);
  const std::uint32_t parity = 0x1bd1'1bdaU ^ low ^ high;
  const auto add_key = [&](std::uint32_t a, std::uint32_t b) SEGUE_INLINE_LAMBDA { x = {x.low + V(a), x.high + V(b)}; };
  const auto mix = [&](unsigned turn) SEGUE_INLINE_LAMBDA {
    x.low = x.low + x.high;
    x.high = (x.high << turn | x.high >> (32 - turn)) ^ x.low;
  };
  // clang-format off
  add_key(low, high);
  mix(13); mix(15); mix(26); mix(6);  add_key(high, parity + 1);
  mix(17); mix(29); mix(16); mix(24); add_key(parity, low + 2);
  mix(13); mix(15); mix(26); mix(6);  add_key(low, high + 3);
  mix(17); mix(29); mix(16); mix(24); add_key(high, parity + 4);
  mix(13); mix(15); mix(26); mix(6);  add_key(parity, low + 5);
  // clang-format on
  return x;
}

/// The highest `Bits` bits, as a fraction in `[0, 1)`.
template <class T, unsigned Bits, class V>
SEGUE_INLINE simd::Like<T, V> fraction(const V& word) {
  // Processors convert signed integers faster.
  return simd::multiply(simd::convert<T>(simd::convert<std::int32_t>(V(word >> (32 - Bits)))),
                        simd::constant<simd::Like<T, V>>(1.0 / (1U << Bits)));
}

template <class V>
SEGUE_INLINE simd::Like<double, V> long_fraction(const Words<V>& bits) {
  using Doubles = simd::Like<double, V>;
  return fraction<double, 27>(bits.low) + simd::multiply(fraction<double, 26>(bits.high), Doubles(0x1p-27));
}

/// Takes no more bits than `T` holds, so that it never rounds up to 1.
template <class T>
struct Uniform {
  template <class V>
  SEGUE_INLINE static simd::Like<T, V> at(std::uint64_t seed, const Words<V>& counter) {
    const Words<V> bits = threefry(seed, counter);
    if constexpr (std::is_same_v<T, double>) {
      return long_fraction(bits);
    } else {
      constexpr unsigned digits = std::is_same_v<T, float> ? 24 : std::is_same_v<T, float16> ? 11 : 8;
      return simd::convert<T>(fraction<float, digits>(bits.low));
    }
  }
};

/// The method of Box and Muller.
template <class T>
struct Normal {
  template <class V>
  SEGUE_INLINE static simd::Like<T, V> at(std::uint64_t seed, const Words<V>& counter) {
    // No position has the highest bit set, so no uniform number of any seed is made from these counters.
    const Words<V> bits = threefry(seed, Words<V>{counter.low, counter.high | V(0x8000'0000U)});
    if constexpr (std::is_same_v<T, double>) {
      const Words<V> more = threefry(seed, Words<V>{counter.low ^ V(~0U), counter.high ^ V(~0U)});
      return from_polar<11>(simd::Like<double, V>(1.0) - long_fraction(bits), long_fraction(more));
    } else {
      using Floats = simd::Like<float, V>;
      return simd::convert<T>(from_polar<7>(fraction<float, 31>(bits.low) + Floats(0x1p-32F),
                                            fraction<float, 24>(bits.high) + Floats(0x1p-25F)));
    }
  }

 private:
  /// `depth` is in `(0, 1]`. The sine takes each of its values once in half a turn, where its series converges fast.
  template <int Terms, class V>
  SEGUE_INLINE static V from_polar(const V& depth, const V& turn) {
    const auto number = [](double value) SEGUE_INLINE_LAMBDA { return simd::constant<V>(value); };
    const V angle = simd::multiply(V(turn - number(0.5)), number(std::numbers::pi));
    const V square = simd::multiply(angle, angle);
    V series = number(1);
    SEGUE_UNROLL
    for (int k = Terms - 1; k > 0; --k)
      series = number(1) - simd::multiply(series, simd::multiply(square, number(1.0 / (2 * k * (2 * k + 1)))));
    return simd::multiply(simd::sqrt(simd::multiply(number(-2), simd::log(depth))), simd::multiply(angle, series));
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET::random
SEGUE_END_PRECISE

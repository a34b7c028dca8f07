#pragma once

// Compares floating-point results by their bits, so it works under -ffast-math too.

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace support {

/// How many numbers of their type lie between two values, counting one of them. The two zeros are neighbours.
template <class T>
std::uint64_t ulps_apart(T a, T b) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;
  const auto rank = [](T value) {
    constexpr Bits sign = Bits{1} << (std::numeric_limits<Bits>::digits - 1);
    const auto bits = std::bit_cast<Bits>(value);
    return static_cast<Bits>(bits >= sign ? ~bits : bits + sign);
  };
  const std::uint64_t first = rank(a);
  const std::uint64_t second = rank(b);
  return first < second ? second - first : first - second;
}

}  // namespace support

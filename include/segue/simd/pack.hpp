#pragma once

// What is written once for packs of any lane count.

#include <cstdint>
#include <limits>
#include <segue/simd/scalar.hpp>
#include <segue/simd/vector.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

template <int W, class T>
SEGUE_INLINE Pack<T, W> splat(const T& value) {
  if constexpr (is_pair<T>) {
    return {splat<W>(value.first), splat<W>(value.second)};
  } else {
    return Pack<T, W>(value);
  }
}

/// A literal as a pack like `V`.
template <class V, class T>
SEGUE_INLINE V constant(T value) {
  return V(convert_in_range<element_of<V>>(value));
}

template <class Mask, class A, class B>
SEGUE_INLINE Pair<A, B> select(const Mask& condition, const Pair<A, B>& a, const Pair<A, B>& b) {
  return {select(condition, a.first, b.first), select(condition, a.second, b.second)};
}

template <class A, class B>
SEGUE_INLINE element_of<Pair<A, B>> lane(const Pair<A, B>& pair, int i) {
  return {lane(pair.first, i), lane(pair.second, i)};
}

template <int Distance, bool Upper, class A, class B>
SEGUE_INLINE Pair<A, B> partners(const Pair<A, B>& a, const Pair<A, B>& b) {
  return {partners<Distance, Upper>(a.first, b.first), partners<Distance, Upper>(a.second, b.second)};
}

SEGUE_INLINE bool any(bool mask) { return mask; }
SEGUE_INLINE std::uint64_t differing_lanes(index_t a, index_t b) { return a != b ? 1 : 0; }
template <RealOrInteger T>
SEGUE_INLINE std::uint64_t lanes_below(T a, T b) {
  return a < b ? 1 : 0;
}

/// `first`, `first + 1` and so on.
template <int W, class T>
SEGUE_INLINE Pack<T, W> count_from(T first) {
#ifdef SEGUE_SIMD_BYTES
  if constexpr (W > 1) return lane_numbers<T, W>() + first;
#endif
  return first;
}

/// True in the lanes below `count`.
template <int W>
SEGUE_INLINE Pack<bool, W> first_lanes(int count) {
  using Number = std::conditional_t<W * 8 <= register_bytes, std::int64_t, std::int32_t>;
  return count_from<W>(Number{0}) < Pack<Number, W>(count);
}

/// Floats truncate and saturate on their way to an integer, and NaN becomes the lowest one. Integers wrap.
template <class To, class V>
SEGUE_INLINE Like<To, V> convert(const V& value) {
  using From = element_of<V>;
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_pair<To>) {
    return {convert<decltype(To::first)>(value.first), convert<decltype(To::second)>(value.second)};
  } else if constexpr (ShortReal<From>) {
    return convert<To>(widen_short<float>(value));
  } else if constexpr (ShortReal<To>) {
    return narrow_to_short<To>(value);
  } else if constexpr (Real<From> && Integer<To>) {
    constexpr To lowest = std::numeric_limits<To>::lowest();
    constexpr To highest = std::numeric_limits<To>::max();
    const V floor = constant<V>(lowest);
    if constexpr (std::numeric_limits<To>::digits <= std::numeric_limits<From>::digits) {
      const V ceiling = constant<V>(highest);
      const V raised = select(value > floor, value, floor);
      return convert_in_range<To>(V(select(raised < ceiling, raised, ceiling)));
    } else {
      // The highest integer is no float, so it is chosen after the conversion.
      constexpr To half_of_range = highest / 2 + 1;
      const auto too_high = value >= V(2 * static_cast<From>(half_of_range));
      const V inside = select(value > floor && !too_high, value, floor);
      return select(too_high, Like<To, V>(highest), convert_in_range<To>(inside));
    }
  } else {
    return convert_in_range<To>(value);
  }
}

SEGUE_INLINE auto is_nan(const auto& value) { return value != value; }

/// An integer in the type in which its arithmetic wraps. A scalar must outrank `int`, or it is promoted back to it.
template <class V>
SEGUE_INLINE auto wrapping(const V& value) {
  using T = element_of<V>;
  if constexpr (!Integer<T>) {
    return value;
  } else if constexpr (lanes_of<V> == 1 && sizeof(T) < sizeof(unsigned)) {
    return static_cast<unsigned>(static_cast<std::make_unsigned_t<T>>(value));
  } else {
    return convert<std::make_unsigned_t<T>>(value);
  }
}

template <class V>
SEGUE_INLINE V add(const V& a, const V& b) {
  // Kokkos's own operators are compiled with the user's flags.
  if constexpr (Complex<V>) {
    return {a.real() + b.real(), a.imag() + b.imag()};
  } else {
    return convert<element_of<V>>(wrapping(a) + wrapping(b));
  }
}

template <class V>
SEGUE_INLINE V subtract(const V& a, const V& b) {
  if constexpr (Complex<V>) {
    return {a.real() - b.real(), a.imag() - b.imag()};
  } else {
    return convert<element_of<V>>(wrapping(a) - wrapping(b));
  }
}

template <class V>
SEGUE_INLINE V negate(const V& a) {
  if constexpr (Complex<V>) {
    return {negate(a.real()), negate(a.imag())};
  } else {
#if defined(SEGUE_MAY_REORDER_UNSEEN) && !defined(SEGUE_DEVICE_PASS)
    // Otherwise -(a - b) may become b - a, whose zero has the other sign.
    if constexpr (OneOf<element_of<V>, float, double>) return -opaque(a);
#endif
    return convert<element_of<V>>(-wrapping(a));
  }
}

template <class V>
SEGUE_INLINE V multiply(const V& a, const V& b) {
  if constexpr (Integer<element_of<V>>) {
    return convert<element_of<V>>(wrapping(a) * wrapping(b));
  } else {
    return rounded_product(a, b);
  }
}

/// NaN spreads, whichever side it is on.
template <class V>
SEGUE_INLINE V maximum(const V& a, const V& b) {
  return select(is_nan(b), b, select(b > a, b, a));
}

template <class V>
SEGUE_INLINE V minimum(const V& a, const V& b) {
  return select(is_nan(b), b, select(b < a, b, a));
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

#pragma once

#include <cstdint>
#include <limits>
#include <segue/core/bits.hpp>
#include <segue/functions/function.hpp>
#include <segue/simd/exact.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// Signed, since processors compare packs of those.
template <class T>
using order_key_t = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

template <class Key>
inline constexpr Key key_of_nan = std::numeric_limits<Key>::max();

namespace fn {

/// An integer that is ordered as its argument is. Both zeros get one key, and every NaN the largest.
struct OrderKey : OnPacks {
  bool is_descending;

  template <class V>
  SEGUE_INLINE auto operator()(const V& x) const {
    const auto key = ascending(x);
    return key ^ simd::constant<std::remove_const_t<decltype(key)>>(is_descending ? -1 : 0);
  }

 private:
  template <class V>
  SEGUE_INLINE static auto ascending(const V& x) {
    using T = simd::element_of<V>;
    using Key = order_key_t<T>;
    using Keys = simd::Like<Key, V>;
    if constexpr (Real<T>) {
      constexpr auto infinity = static_cast<Key>(sizeof(T) == 8 ? infinity_bits : 0x7f80'0000U);
      const auto bits = bits_as<Keys>(x);
      const Keys size = bits & Keys(key_of_nan<Key>);
      return simd::select(size > Keys(infinity), Keys(key_of_nan<Key>),
                          simd::select(bits < Keys(0), Keys(-size), size));
    } else if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(Key)) {
      return Keys(simd::convert<Key>(x) ^ Keys(std::numeric_limits<Key>::min()));
    } else {
      return simd::convert<Key>(x);
    }
  }
};

/// The point at the fraction `t` of the way from `a` to `b`. It is measured from the nearer end, as NumPy does, unless
/// their distance is not finite.
struct Between : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b, const V& t) const {
    const V rest = simd::constant<V>(1) - t;
    const V gap = b - a;
    const V near =
        simd::select(t < simd::constant<V>(0.5), V(a + simd::multiply(gap, t)), V(b - simd::multiply(gap, rest)));
    // `t` may have been rounded to 0 or 1, and an infinity times 0 is NaN.
    const V least(std::numeric_limits<simd::element_of<V>>::min());
    const V mixed = simd::multiply(a, simd::maximum(rest, least)) + simd::multiply(b, simd::maximum(t, least));
    constexpr auto largest = std::numeric_limits<simd::element_of<V>>::max();
    return simd::select(a == b, a, simd::select(simd::fabs(gap) <= V(largest), near, mixed));
  }
};

}  // namespace fn
}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE

#pragma once

// Questions about a float that are answered from its bits, which no flag lets a compiler doubt.

#include <cstdint>
#include <limits>
#include <segue/core/bits.hpp>
#include <segue/simd/pack.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

template <class V>
using Word = std::conditional_t<sizeof(element_of<V>) == 8, std::int64_t, std::int32_t>;

/// True for -0 too.
template <class V>
SEGUE_INLINE auto has_sign(const V& x) {
  return bits_as<Like<Word<V>, V>>(x) < Like<Word<V>, V>(0);
}

/// An integer that is negative for a finite number, 0 for an infinity, and positive for NaN.
template <class V>
SEGUE_INLINE auto past_infinity(const V& x) {
  using Words = Like<Word<V>, V>;
  constexpr auto infinity = static_cast<Word<V>>(sizeof(Word<V>) == 8 ? infinity_bits : 0x7f80'0000U);
  return Words((bits_as<Words>(x) & Words(std::numeric_limits<Word<V>>::max())) - Words(infinity));
}

/// `size`, or its opposite if `x` has a sign.
template <class V>
SEGUE_INLINE V signed_like(const V& x, const V& size) {
  return select(has_sign(x), negate(size), size);
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

#pragma once

#include <climits>
#include <segue/functions/logic.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET::fn {

struct BitwiseAnd : OnStoredTypes {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b) const {
    return static_cast<V>(a & b);
  }
};

struct BitwiseOr : OnStoredTypes {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b) const {
    return static_cast<V>(a | b);
  }
};

struct BitwiseXor : OnStoredTypes {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& b) const {
    return static_cast<V>(a ^ b);
  }
};

/// For `bool` it is the logical not.
struct Invert : OnStoredTypes {
  template <class V>
  SEGUE_INLINE V operator()(const V& a) const {
    return BitwiseXor{}(a, simd::constant<V>(-1));
  }
};

/// Whether C++ defines a shift by `count`. By any other count, a negative one too, NumPy shifts every bit out.
template <class V>
SEGUE_INLINE auto is_within_width(const V& count) {
  constexpr int width = sizeof(simd::element_of<V>) * CHAR_BIT;
  return BitwiseAnd{}(count, simd::constant<V>(-width)) == simd::constant<V>(0);
}

struct LeftShift : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& count) const {
    const V zero = simd::constant<V>(0);
    const auto is_defined = is_within_width(count);
    const auto shifted = simd::wrapping(a) << simd::wrapping(simd::select(is_defined, count, zero));
    return simd::select(is_defined, simd::convert<simd::element_of<V>>(shifted), zero);
  }
};

struct RightShift : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& a, const V& count) const {
    using T = simd::element_of<V>;
    const auto is_defined = is_within_width(count);
    const auto shifted =
        static_cast<V>(a >> simd::select(is_defined, count, simd::constant<V>(sizeof(T) * CHAR_BIT - 1)));
    // The longest shift leaves only copies of a sign.
    return std::is_signed_v<T> ? shifted : simd::select(is_defined, shifted, simd::constant<V>(0));
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET::fn

#pragma once

#include <segue/functions/function.hpp>
#include <segue/simd/pack.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::fn {

struct Equal : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& b) const {
    return a == b;
  }
};

struct NotEqual : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& b) const {
    return a != b;
  }
};

struct Less : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& b) const {
    return a < b;
  }
};

struct LessEqual : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& b) const {
    return a <= b;
  }
};

struct Greater : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& b) const {
    return a > b;
  }
};

struct GreaterEqual : OnPacks {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& b) const {
    return a >= b;
  }
};

struct OnStoredTypes : OnPacks {
  static constexpr bool keeps_types = true;
};

struct And : OnStoredTypes {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& b) const {
    return simd::convert<bool>(a) && simd::convert<bool>(b);
  }
};

struct Or : OnStoredTypes {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a, const V& b) const {
    return simd::convert<bool>(a) || simd::convert<bool>(b);
  }
};

struct Not : OnStoredTypes {
  template <class V>
  SEGUE_INLINE auto operator()(const V& a) const {
    return !simd::convert<bool>(a);
  }
};

struct Where : OnStoredTypes {
  template <class Mask, class V>
  SEGUE_INLINE V operator()(const Mask& condition, const V& a, const V& b) const {
    return simd::select(condition, a, b);
  }
};

/// Every function's result is converted to its node's type, so a cast has nothing left to do.
struct Cast : OnStoredTypes {
  template <class V>
  SEGUE_INLINE V operator()(const V& a) const {
    return a;
  }
};

/// The base of functions that only mark a place in the tree. They lower to their operand.
struct Marker {};

/// A user's function of plain values.
template <class F>
struct User : OnScalars {
  static constexpr bool keeps_types = true;
  F function;

  template <class... T>
  SEGUE_INLINE auto operator()(const T&... values) const {
    auto result = function(values...);
    if constexpr (OneOf<decltype(result), float, double>) simd::keep_rounded(result);
    return result;
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET::fn
SEGUE_END_PRECISE

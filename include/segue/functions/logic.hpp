#pragma once

#include <segue/functions/function.hpp>
#include <segue/simd/pack.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::fn {

struct Equal : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return a == b; }
};

struct NotEqual : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return a != b; }
};

struct Less : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return a < b; }
};

struct LessEqual : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return a <= b; }
};

struct Greater : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return a > b; }
};

struct GreaterEqual : OnPacks {
  SEGUE_INLINE auto operator()(const auto& a, const auto& b) const { return a >= b; }
};

struct OnStoredTypes : WithBoundedSlope {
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
  SEGUE_INLINE auto operator()(const auto& a) const { return !simd::convert<bool>(a); }
};

struct Where : OnStoredTypes {
  template <class Mask, class V>
  SEGUE_INLINE V operator()(const Mask& condition, const V& a, const V& b) const {
    return simd::select(condition, a, b);
  }
};

/// Every function's result is converted to its node's type, so a cast has nothing left to do.
struct Cast : OnStoredTypes {
  SEGUE_INLINE auto operator()(const auto& a) const { return a; }
};

/// The argument, with no slope.
struct Frozen : Cast {
  static constexpr Slope slope_kind = Slope::zero;
};

/// The first argument, with the slope of the second.
struct WithSlopeOf : OnStoredTypes {
  SEGUE_INLINE auto operator()(const auto& value, const auto& /*other*/) const { return value; }
};

/// The first argument. The second is there only to be broadcast against.
struct Repeat : OnStoredTypes {
  template <class V, class Mask>
  SEGUE_INLINE V operator()(const V& value, const Mask& /*everywhere*/) const {
    return value;
  }
};

/// A user's function of plain values.
template <class F>
struct User : OnScalars {
  static constexpr bool keeps_types = true;
  static constexpr Slope slope_kind = Slope::unknown;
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

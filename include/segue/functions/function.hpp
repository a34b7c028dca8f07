#pragma once

#include <segue/simd/pack.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// What an operation's rule multiplies an upstream by.
enum class Slope {
  zero,     ///< No gradient passes.
  bounded,  ///< Something that is always finite.
  any,
  unknown,  ///< It runs a user's code, and has no rule.
};

/// The base of an element-wise function that is written on packs of any lane count.
struct OnPacks {
  template <class T>
  static constexpr bool takes_packs = true;
  /// Whether arguments arrive as they are stored. Otherwise 16-bit floats arrive as `float` and `bool` as a byte.
  static constexpr bool keeps_types = false;
  /// The bytes of the widest type that it uses inside.
  static constexpr int lane_bytes = 4;
  /// The size of its code, in units of about one load.
  static constexpr int weight = 0;
  static constexpr Slope slope_kind = Slope::any;
};

struct WithBoundedSlope : OnPacks {
  static constexpr Slope slope_kind = Slope::bounded;
};

namespace fn {

/// The base of functions that only mark a place in the tree. They lower to their operand.
struct Marker : WithBoundedSlope {};

}  // namespace fn

/// The base of an element-wise function that is called for one lane at a time.
struct OnScalars : OnPacks {
  template <class T>
  static constexpr bool takes_packs = false;
  static constexpr int weight = 2;
};

/// Calls an element-wise function on packs as they are stored, and converts its result to `T`.
template <class T, class F, class... V>
SEGUE_INLINE auto call_on_packs(const F& function, const V&... packs) {
  if constexpr (F::keeps_types) {
    return simd::as_written(simd::convert<T>(function(packs...)));
  } else {
    return simd::as_written(simd::convert<T>(function(simd::convert<compute_t<simd::element_of<V>>>(packs)...)));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

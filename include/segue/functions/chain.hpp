#pragma once

// The arithmetic of upstreams, which have two kinds of zero.
//
// An upstream is *absent* where a value takes no part in the result, as in the branch that `where` did not take. It
// stays absent beside any slope, even NaN. A zero that was computed, as the slope of `square` at 0 is, gives NaN beside
// an infinite slope, since their product could be anything.
//
// Absent is -0, and a computed zero is +0. Plain addition keeps them apart: only a sum of nothing but -0 is -0.

#include <cstdint>
#include <limits>
#include <segue/core/bits.hpp>
#include <segue/functions/function.hpp>
#include <segue/functions/reducers.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

SEGUE_FUNCTION constexpr double absent() { return -0.0; }

template <class V>
SEGUE_INLINE auto is_absent(const V& upstream) {
#ifdef SEGUE_FAST_MATH
  // Zeros have no sign to rely on, and there is no NaN to give.
  return upstream == simd::constant<V>(0);
#else
  using Bits = std::conditional_t<sizeof(simd::element_of<V>) == 8, std::int64_t, std::int32_t>;
  return bits_as<simd::Like<Bits, V>>(upstream) == simd::Like<Bits, V>(std::numeric_limits<Bits>::lowest());
#endif
}

/// `value`, but +0 for either zero.
template <class V>
SEGUE_INLINE V as_computed(const V& value) {
  return value + simd::constant<V>(0);
}

/// What the zeros of a factor mean.
enum class Zeros {
  computed,  ///< Nothing.
  constant,  ///< The product is 0 whatever the other factor is.
  marked,    ///< It is an upstream, so its sign tells.
};

/// Whether `factor` leaves its term out, whatever the other factor is.
template <class V>
SEGUE_INLINE auto cuts_term(Zeros zeros, const V& factor) {
  if (zeros == Zeros::computed) return simd::Like<bool, V>(false);
  return zeros == Zeros::marked ? is_absent(factor) : factor == simd::constant<V>(0);
}

namespace fn {

/// An upstream times a slope. The last on the way to a variable need not mark its zeros.
template <Zeros OfSlope, bool Marks = true>
struct Chain : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& upstream, const V& slope) const {
    auto is_cut = is_absent(upstream);
    if constexpr (OfSlope != Zeros::computed) is_cut = is_cut || cuts_term(OfSlope, slope);
    const V product = simd::multiply(upstream, slope);
    if constexpr (Marks) return simd::select(is_cut, simd::constant<V>(absent()), as_computed(product));
    return simd::select(is_cut, simd::constant<V>(0), product);
  }
};

/// The same at the root of a sum of squares, if `is_length` is not 0. The infinite slope at 0 is then undone by the
/// squares below it, so a computed zero stays one.
struct ChainAtLength : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& upstream, const V& slope, const V& is_length) const {
    const V zero = simd::constant<V>(0);
    return simd::select(upstream == zero && is_length != zero, upstream, Chain<Zeros::computed>{}(upstream, slope));
  }
};

/// Makes the zeros of a user's upstream absent.
struct MarkZeros : WithBoundedSlope {
  template <class V>
  SEGUE_INLINE V operator()(const V& upstream) const {
    return simd::select(upstream == simd::constant<V>(0), simd::constant<V>(absent()), upstream);
  }
};

/// The same, but where `like` has a computed zero.
struct MarkZerosLike : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& upstream, const V& like) const {
    return simd::select(like == simd::constant<V>(0) && !is_absent(like), as_computed(upstream), MarkZeros{}(upstream));
  }
};

/// Gives a gradient the zeros that a user expects.
struct Unmark : WithBoundedSlope {
  SEGUE_INLINE auto operator()(const auto& upstream) const { return as_computed(upstream); }
};

/// An upstream that is known to have a constant `factor`, and so is absent where that is 0.
struct WithFactor : OnPacks {
  template <class V>
  SEGUE_INLINE V operator()(const V& upstream, const V& factor) const {
    return simd::select(factor == simd::constant<V>(0), simd::constant<V>(absent()), upstream);
  }
};

/// Negates all but the zeros.
struct Opposite : WithBoundedSlope {
  template <class V>
  SEGUE_INLINE V operator()(const V& upstream) const {
    return simd::select(upstream == simd::constant<V>(0), upstream, simd::negate(upstream));
  }
};

/// From `double` to `float`, where a tiny negative upstream must not become absent.
struct Narrow : WithBoundedSlope {
  template <class V>
  SEGUE_INLINE auto operator()(const V& upstream) const {
    const auto narrow = simd::convert<float>(upstream);
    return simd::select(is_absent(upstream), narrow, as_computed(narrow));
  }
};

}  // namespace fn

namespace reducers {

/// A sum that is absent unless some term is not.
template <class T>
struct SumOfUpstreams : Sum<T> {
  SEGUE_INLINE T identity() const { return static_cast<T>(absent()); }
};

template <class T>
inline constexpr bool only_adds<SumOfUpstreams<T>> = true;

}  // namespace reducers
}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE

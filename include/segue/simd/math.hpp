#pragma once

#include <numbers>
#include <segue/core/kokkos.hpp>
#include <segue/simd/exact.hpp>
#include <segue/simd/series.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

#if (defined(SEGUE_FAST_MATH) || defined(SEGUE_MAY_REORDER_UNSEEN)) && defined(SEGUE_SIMD_BYTES)

using series::exp_of_moderate;
using series::log;
using series::log1p;
using series::tanh;

#else

// Scalars go through xsimd too, or one element would differ between a vector and a scalar read.
#ifdef SEGUE_SIMD_BYTES
#define SEGUE_PACK_FUNCTION(name, function)                                                 \
  template <class V>                                                                        \
  SEGUE_INLINE V name(const V& x) {                                                         \
    return through_batch([](auto b) SEGUE_INLINE_LAMBDA { return xsimd::function(b); }, x); \
  }
#else
#define SEGUE_PACK_FUNCTION(name, function) \
  template <class V>                        \
  SEGUE_INLINE V name(const V& x) {         \
    return math::function(x);               \
  }
#endif

SEGUE_PACK_FUNCTION(log_of_normal, log)
SEGUE_PACK_FUNCTION(log1p_of_nonzero, log1p)
SEGUE_PACK_FUNCTION(tanh_of_bounded, tanh)
SEGUE_PACK_FUNCTION(exp_of_bounded, exp)

#undef SEGUE_PACK_FUNCTION

/// For a function that is constant beyond 1,000. xsimd's `exp` turns a `double` into an integer by a plain cast, which
/// is undefined for a huge one and for NaN.
template <class F, class V>
SEGUE_INLINE V with_bounded_argument(const F& f, const V& x) {
  if constexpr (register_bytes > 1 && sizeof(element_of<V>) == 8) {
    const V limit(1000.0);
    return select(is_nan(x), x, f(select(x > -limit, select(x < limit, x, limit), -limit)));
  } else {
    return f(x);
  }
}

template <class V>
SEGUE_INLINE V tanh(const V& x) {
  return with_bounded_argument([](const V& bounded) SEGUE_INLINE_LAMBDA { return tanh_of_bounded(bounded); }, x);
}

/// xsimd drops the sign of a zero.
template <class V>
SEGUE_INLINE V log1p(const V& x) {
  return select(x == constant<V>(0), x, log1p_of_nonzero(x));
}

/// Gives 0 and infinity a little early, which does no harm in a ratio or beside a term of 1.
template <class V>
SEGUE_INLINE V exp_of_moderate(const V& x) {
  return with_bounded_argument([](const V& bounded) SEGUE_INLINE_LAMBDA { return exp_of_bounded(bounded); }, x);
}

template <class V>
SEGUE_INLINE V log(const V& x) {
  if constexpr (register_bytes > 1 && sizeof(element_of<V>) == 8) {
    // xsimd 13 scales a subnormal double wrongly.
    const auto is_tiny = x < V(0x1p-1022);
    return log_of_normal(select(is_tiny, x * V(0x1p54), x)) - select(is_tiny, V(54 * std::numbers::ln2), V(0.0));
  } else {
    return log_of_normal(x);
  }
}

#endif

template <class V>
SEGUE_INLINE V exp(const V& x) {
#ifdef SEGUE_SIMD_BYTES
  const auto is_extreme = fabs(x) > constant<V>(sizeof(element_of<V>) == 4 ? 87 : 708);
  const V root = exp_of_moderate(select(is_extreme, multiply(x, constant<V>(0.5)), x));
  return multiply(root, select(is_extreme, root, constant<V>(1)));
#else
  return exp_of_moderate(x);
#endif
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

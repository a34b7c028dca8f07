#pragma once

// Takes one factor out of a product again, for its gradient. A division cannot undo a zero, an infinity or an overflow,
// so the product stays a fraction and an exponent, and zeros and infinities count as 1 with an exponent far out of
// range.

#include <segue/functions/product.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {
namespace reducers {

struct Factors : ScaledProduct<Factors, double> {
  template <class V>
  SEGUE_INLINE simd::Pair<V, V> lift(const V& value) const {
    const V one(1.0);
    const auto is_zero = value == V(0.0);
    const auto is_infinite = simd::fabs(value) == V(plus_infinity());
    // A zero outweighs a million infinities, and their sum with the other exponents is still exact.
    return rescaled(simd::select(is_zero || is_infinite, simd::select(value < V(0.0), -one, one), value),
                    simd::select(is_zero, V(-0x1p52), simd::select(is_infinite, V(0x1p32), V(0.0))));
  }
};

template <class T>
struct FractionOfProduct : Factors {
  SEGUE_INLINE T finish(const Scaled<T>& state) const { return state.first; }
};

template <class T>
struct ExponentOfProduct : Factors {
  SEGUE_INLINE T finish(const Scaled<T>& state) const { return state.second; }
};

}  // namespace reducers

namespace fn {

struct ProductWithout : OnScalars {
  SEGUE_INLINE double operator()(double factor, double fraction, double exponent) const {
    const reducers::Scaled<double> own = reducers::Factors{}.lift(factor);
    return reducers::unscaled<double>({simd::quotient(fraction, own.first), exponent - own.second});
  }
};

}  // namespace fn
}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE

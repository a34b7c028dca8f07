#pragma once

#include <segue/functions/reducer.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::reducers {

/// The count, the mean, and the spread. That is the sum of squared distances from the mean, which cannot cancel. Where
/// the sum would be out of range, it is minus the standard deviation, which always fits.
template <class V>
using Moments = simd::Pair<V, simd::Pair<V, V>>;

inline constexpr double min_squares = 0x1p-900;
inline constexpr double max_squares = 0x1p1000;

/// The mean and the spread of two states together, without a square that could leave the range. It is rarely needed,
/// but a call would cost the loop around it its registers.
template <class V>
SEGUE_INLINE simd::Pair<V, V> join_extremes(const Moments<V>& a, const Moments<V>& b) {
  using simd::multiply;
  using simd::quotient;
  using simd::select;
  const V zero(0.0);
  const V one(1.0);
  const V count = simd::maximum(V(a.first + b.first), one);
  const V weight_a = quotient(a.first, count);
  const V weight_b = quotient(b.first, count);
  // Only halves of the largest numbers are sure to have a difference.
  const V scale = select(simd::fabs(a.second.first) > one, V(0.5), one);
  const V start = multiply(a.second.first, scale);
  const V gap = multiply(b.second.first, scale) - start;

  // The squares of these three add up to the variance.
  const auto within = [&](const V& spread, const V& weight) SEGUE_INLINE_LAMBDA {
    const auto is_deviation = spread < zero;
    return multiply(select(is_deviation, simd::fabs(spread), one),
                    simd::sqrt(select(is_deviation, weight, quotient(spread, count))));
  };
  const V within_a = within(a.second.second, weight_a);
  const V within_b = within(b.second.second, weight_b);
  const V between = multiply(simd::fabs(gap), quotient(simd::sqrt(multiply(weight_a, weight_b)), scale));
  const V largest = simd::maximum(simd::maximum(within_a, within_b), between);
  const auto squared = [&](const V& part) SEGUE_INLINE_LAMBDA {
    const V ratio = quotient(part, select(largest > zero, largest, one));
    return multiply(ratio, ratio);
  };
  const V deviation = multiply(largest, simd::sqrt(V(squared(within_a) + squared(within_b) + squared(between))));
  const V squares = multiply(multiply(deviation, deviation), count);
  return {quotient(V(start + multiply(gap, weight_b)), scale),
          select(squares > V(max_squares) || (squares < V(min_squares) && deviation > zero), V(-deviation), squares)};
}

template <class T>
struct Variance : Reducer<Variance<T>, T, T, Moments<double>> {
  /// The squares of narrower types all fit a `double`.
  static constexpr bool can_leave_range = std::is_same_v<T, double>;

  SEGUE_INLINE Moments<double> identity() const { return {}; }
  SEGUE_INLINE T empty() const { return {}; }

  template <class V>
  SEGUE_INLINE auto lift(const V& value) const {
    const auto mean = simd::convert<double>(value);
    // The spread is 0, but NaN for an infinite value.
    return Moments<simd::Like<double, V>>{1.0, {mean, mean - mean}};
  }

  /// With `IsOne`, `b` is known to be of one entry, which saves several steps.
  template <bool IsOne = false, class V>
  SEGUE_INLINE Moments<V> combine(const Moments<V>& a, const Moments<V>& b) const {
    const V count = a.first + b.first;
    const V gap = b.second.first - a.second.first;
    const V shift = simd::multiply(gap, b.first / (IsOne ? count : simd::select(count > V(1.0), count, V(1.0))));
    const V pull = simd::multiply(shift, a.first);
    V mean = a.second.first + shift;
    // An infinite entry must make the spread NaN. Alone it does so through `pull`, and otherwise it is extreme.
    V spread = IsOne && can_leave_range ? a.second.second : a.second.second + b.second.second;
    spread = spread + simd::multiply(pull, gap);
    if constexpr (can_leave_range) {
      const V lower =
          IsOne ? a.second.second : simd::select(a.second.second < b.second.second, a.second.second, b.second.second);
      const auto is_extreme = spread > V(max_squares) || (spread < V(min_squares) && pull != V(0.0)) || lower < V(0.0);
      if (__builtin_expect(simd::any(is_extreme), 0)) {
        const auto joined = join_extremes(a, b);
        mean = simd::select(is_extreme, joined.first, mean);
        spread = simd::select(is_extreme, joined.second, spread);
      }
    }
    return {count, {mean, spread}};
  }

  template <class V>
  SEGUE_INLINE Moments<V> combine_with_one(const Moments<V>& a, const Moments<V>& b) const {
    return combine<true>(a, b);
  }

  /// The state of each lane of `count` packs, in two passes and with one division. `pack(i)` reads one.
  template <class Read>
  SEGUE_INLINE auto of_packs(index_t count, const Read& pack) const {
    const auto value = [&](index_t i) SEGUE_INLINE_LAMBDA { return simd::convert<double>(pack(i)); };
    using V = decltype(value(0));
    // Measured from a value of the lane, equal values have an exact mean.
    const V origin = value(0);
    V excess(0.0);
    for (index_t i = 1; i < count; ++i) excess = excess + (value(i) - origin);
    const V size(static_cast<double>(count));
    const V mean = origin + simd::multiply(excess, V(1 / static_cast<double>(count)));
    V spread(0.0);
    auto varies = origin != origin;
    for (index_t i = 0; i < count; ++i) {
      spread = spread + simd::multiply(V(value(i) - mean), V(value(i) - mean));
      if constexpr (can_leave_range) varies = varies || value(i) != origin;
    }
    Moments<V> state{size, {mean, spread}};
    if constexpr (can_leave_range) {
      if (__builtin_expect(simd::any(varies && !(spread >= V(min_squares) && spread <= V(max_squares))), 0)) {
        state = lift(origin);
        for (index_t i = 1; i < count; ++i) state = combine(state, lift(value(i)));
      }
    }
    return state;
  }

  template <class V>
  SEGUE_INLINE auto finish(const Moments<V>& state) const {
    const V& spread = state.second.second;
    const V variance = spread / state.first;
    if constexpr (can_leave_range) {
      return simd::select(spread < V(0.0), simd::multiply(spread, spread), variance);
    } else {
      return simd::convert<T>(variance);
    }
  }
};

/// Takes the root in `double`, so a variance that a narrower `T` cannot hold does no harm.
template <class T>
struct Deviation : Variance<T> {
  SEGUE_INLINE T finish(const Moments<double>& state) const {
    const double spread = state.second.second;
    return simd::convert<T>(this->can_leave_range && spread < 0 ? -spread : simd::sqrt(spread / state.first));
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET::reducers
SEGUE_END_PRECISE

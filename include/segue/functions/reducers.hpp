#pragma once

// Sums, extremes, and a user's reducer.

#include <cstdint>
#include <limits>
#include <segue/functions/function.hpp>
#include <segue/functions/reducer.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::reducers {

template <class T>
using sum_t = std::conditional_t<Boolean<T>, std::int64_t, T>;

template <class Self, class T>
using Accumulator = Reducer<Self, T, sum_t<T>, compute_t<sum_t<T>>, wide_t<sum_t<T>>>;

template <class T>
struct Sum : Accumulator<Sum<T>, T> {
  SEGUE_INLINE auto identity() const { return compute_t<sum_t<T>>{}; }

  template <class State>
  SEGUE_INLINE State combine(const State& a, const State& b) const {
    return simd::add(a, b);
  }
};

template <class State>
SEGUE_INLINE State divided(const State& sum, real_t<simd::element_of<State>> divisor) {
  if constexpr (Complex<State>) {
    return {simd::quotient(sum.real(), divisor), simd::quotient(sum.imag(), divisor)};
  } else {
    return simd::quotient(sum, State(divisor));
  }
}

template <class T>
struct Mean : Sum<T> {
  template <class State>
  SEGUE_INLINE auto finish(const State& sum, index_t count) const {
    return simd::convert<T>(divided(sum, static_cast<real_t<simd::element_of<State>>>(count)));
  }
};

template <class T>
struct SumOverRoot : Sum<T> {
  template <class State>
  SEGUE_INLINE T finish(const State& sum, index_t count) const {
    return simd::convert<T>(divided(sum, simd::sqrt(static_cast<real_t<State>>(count))));
  }
};

enum class Towards { largest, smallest };

/// The value that loses to every other.
template <class T, Towards Side>
SEGUE_INLINE T worst() {
  if constexpr (Real<T>) {
    return static_cast<T>(Side == Towards::largest ? -plus_infinity() : plus_infinity());
  } else {
    return Side == Towards::largest ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
  }
}

template <class T, Towards Side>
struct Extreme : Reducer<Extreme<T, Side>, T, T, compute_t<T>> {
  static constexpr Towards side = Side;

  SEGUE_INLINE auto identity() const { return worst<compute_t<T>, Side>(); }

  template <class State>
  SEGUE_INLINE State combine(const State& a, const State& b) const {
    return Side == Towards::largest ? simd::maximum(a, b) : simd::minimum(a, b);
  }
};

/// The position of the first winner. NaN beats every number.
template <class T, Towards Side>
struct Winner : Reducer<Winner<T, Side>, T, index_t, simd::Pair<compute_t<T>, index_t>> {
  static constexpr Towards side = Side;
  /// Positions count from the start of each run of this many entries, as those along an axis do.
  index_t period = max_index;

  SEGUE_INLINE auto identity() const {
    return simd::Pair<compute_t<T>, index_t>{worst<compute_t<T>, Side>(), max_index};
  }
  SEGUE_INLINE index_t empty() const { return -1; }

  template <class V, class Position>
  SEGUE_INLINE auto lift(const V& value, const Position& position) const {
    return simd::Pair<simd::Like<compute_t<T>, V>, Position>{simd::convert<compute_t<T>>(value), position};
  }

  template <class State>
  SEGUE_INLINE State combine(const State& a, const State& b) const {
    const auto a_is_nan = simd::is_nan(a.first);
    const auto b_is_nan = simd::is_nan(b.first);
    const auto is_better =
        (Side == Towards::largest ? b.first > a.first : b.first < a.first) || (b_is_nan && !a_is_nan);
    const auto is_tied = a.first == b.first || (a_is_nan && b_is_nan);
    return simd::select(is_better || (is_tied && b.second < a.second), b, a);
  }

  template <class State>
  SEGUE_INLINE index_t finish(const State& state) const {
    return state.second < period ? state.second : state.second % period;
  }
};

template <class T>
struct Max : Extreme<T, Towards::largest> {
  SEGUE_INLINE T empty() const { return {}; }
};
template <class T>
struct Min : Extreme<T, Towards::smallest> {
  SEGUE_INLINE T empty() const { return {}; }
};
/// Of truth values. Unlike `Max` and `Min`, they give their identities for no entries.
template <class T>
using Any = Extreme<T, Towards::largest>;
template <class T>
using All = Extreme<T, Towards::smallest>;
template <class T>
using ArgMax = Winner<T, Towards::largest>;
template <class T>
using ArgMin = Winner<T, Towards::smallest>;

/// The state is the largest value, and the sum of exponentials relative to it.
template <class T>
struct LogSumExp : Reducer<LogSumExp<T>, T, T, simd::Pair<compute_t<T>, compute_t<T>>, simd::Pair<double, double>> {
  using Value = compute_t<T>;

  SEGUE_INLINE auto identity() const { return simd::Pair<Value, Value>{worst<Value, Towards::largest>(), 0}; }
  SEGUE_INLINE T empty() const { return simd::convert<T>(identity().first); }

  template <class V>
  SEGUE_INLINE auto lift(const V& value) const {
    using Values = simd::Like<Value, V>;
    return simd::Pair<Values, Values>{simd::convert<Value>(value), simd::constant<Values>(1)};
  }

  template <class V>
  SEGUE_INLINE simd::Pair<V, V> combine(const simd::Pair<V, V>& a, const simd::Pair<V, V>& b) const {
    const auto b_leads = b.first > a.first || simd::is_nan(b.first);
    const auto high = simd::select(b_leads, b, a);
    const auto low = simd::select(b_leads, a, b);
    // Equal infinities have no difference.
    const V gap = simd::select(low.first == high.first, simd::constant<V>(0), low.first - high.first);
    return {high.first, high.second + simd::multiply(low.second, simd::exp_of_moderate(gap))};
  }

  template <class State>
  SEGUE_INLINE T finish(const State& state) const {
    return simd::convert<T>(state.first + math::log(state.second));
  }
};

/// A user's reducer, called for one lane at a time.
template <class T, class Custom>
struct User : Reducer<User<T, Custom>, T, T, T> {
  Custom custom;

  SEGUE_INLINE T identity() const { return static_cast<T>(custom.identity()); }
  SEGUE_INLINE T empty() const { return identity(); }
  SEGUE_INLINE T combine(const T& a, const T& b) const { return static_cast<T>(custom(a, b)); }
};

/// What a scatter makes of repeated indices.
template <class T>
using Repeats = std::conditional_t<Boolean<T>, Max<bool>, Sum<T>>;

/// Whether each result is a sum of entries, times a positive number.
template <class R>
inline constexpr bool only_adds = Is<R, Sum> || Is<R, Mean> || Is<R, SumOverRoot>;

/// Whether each result is the largest or the smallest entry.
template <class R, class T = typename R::Input>
inline constexpr bool picks_extreme =
    OneOf<monoid_t<R>, Extreme<T, Towards::largest>, Extreme<T, Towards::smallest>> && !HasFinish<R>;

template <class R>
inline constexpr Slope slope_of = only_adds<R> || picks_extreme<R> ? Slope::bounded : Slope::any;
template <class T, class Custom>
inline constexpr Slope slope_of<User<T, Custom>> = Slope::unknown;

/// Whether its states are those of `Sum`, so that an entry of 0 changes nothing.
template <class R>
inline constexpr bool keeps_sums = std::is_same_v<monoid_t<R>, Sum<typename R::Input>>;

/// Whether the order of a scan's steps shows in its results, so that a sum of terms that are never negative could fall.
template <class R>
inline constexpr bool is_rounded_sum = keeps_sums<R> && Real<typename R::Total>;

}  // namespace segue::detail::inline SEGUE_TARGET::reducers
SEGUE_END_PRECISE

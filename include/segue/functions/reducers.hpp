#pragma once

// A reducer is a commutative monoid and a last step. `lift` makes a state of one entry, `combine` joins two states
// and `finish` makes the result. States are `Partial` within a block of entries and `Total` between blocks. `lift` and
// `combine` take packs of any lane count, which is all that a kernel needs to vectorise and to split a segment.

#include <limits>
#include <segue/core/element.hpp>
#include <segue/simd/math.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::reducers {

template <class Self, class In, class Out, class Block, class Wide = Block>
struct Reducer {
  /// Reducers that differ only in their last step share this, and so share their loops.
  using Monoid = Self;
  using Defaults = Reducer;
  using Input = In;
  using Result = Out;
  using Partial = Block;
  using Total = Wide;

  static constexpr bool takes_packs = true;
  /// Whether `lift` takes the entry's position too.
  static constexpr bool is_positional = false;
  /// Whether the monoid's own `finish` ignores the count, and makes `empty()` of the identity. Kernels ask `is_plain`.
  static constexpr bool needs_no_count = false;
  /// Whether an entry of 0 lifts to the identity, so that unused lanes need no care.
  static constexpr bool starts_at_zero = false;
  /// Whether entries may meet in any order, since it changes no bit or the user does not mind.
  static constexpr bool ignores_order = Integer<Block>;

  template <class V>
  SEGUE_INLINE auto lift(const V& value) const {
    return simd::convert<Partial>(value);
  }

  template <class State>
  SEGUE_INLINE Result finish(const State& state, index_t /*count*/) const {
    return simd::convert<Result>(state);
  }

  SEGUE_INLINE Result empty() const { return Result{}; }
};

/// Whether `R` has its `finish` from `Base`. A pointer to a member names the class that declares it.
template <class R, class Base>
concept FinishesAs = std::is_same_v<decltype(&R::template finish<typename R::Total>),
                                    decltype(&Base::template finish<typename R::Total>)>;

/// Whether a kernel may skip `finish`, and convert the state itself.
template <class R>
inline constexpr bool only_converts = FinishesAs<R, typename R::Defaults>;

/// Whether a kernel may skip counting the entries. A reducer that replaces its monoid's `finish` or `empty` needs them.
template <class R>
inline constexpr bool is_plain = R::needs_no_count && FinishesAs<R, typename R::Monoid> &&
                                 std::is_same_v<decltype(&R::empty), decltype(&R::Monoid::empty)>;

template <class T>
using sum_t = std::conditional_t<Boolean<T>, std::int64_t, T>;

template <class Self, class T>
using Accumulator = Reducer<Self, T, sum_t<T>, compute_t<sum_t<T>>, wide_t<sum_t<T>>>;

template <class T>
struct Sum : Accumulator<Sum<T>, T> {
  static constexpr bool needs_no_count = true;
  static constexpr bool starts_at_zero = true;

  SEGUE_INLINE auto identity() const { return compute_t<sum_t<T>>{}; }

  template <class State>
  SEGUE_INLINE State combine(const State& a, const State& b) const {
    return simd::add(a, b);
  }
};

template <class State>
SEGUE_INLINE State divided(const State& sum, real_t<State> divisor) {
  if constexpr (Complex<State>) {
    return {simd::quotient(sum.real(), divisor), simd::quotient(sum.imag(), divisor)};
  } else {
    return simd::quotient(sum, divisor);
  }
}

template <class T>
struct Mean : Sum<T> {
  template <class State>
  SEGUE_INLINE T finish(const State& sum, index_t count) const {
    return simd::convert<T>(divided(sum, static_cast<real_t<State>>(count)));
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
  static constexpr bool is_positional = true;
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
  SEGUE_INLINE index_t finish(const State& state, index_t /*count*/) const {
    return state.second < period ? state.second : state.second % period;
  }
};

template <class T>
using Max = Extreme<T, Towards::largest>;
template <class T>
using Min = Extreme<T, Towards::smallest>;
template <class T>
using ArgMax = Winner<T, Towards::largest>;
template <class T>
using ArgMin = Winner<T, Towards::smallest>;

/// The largest value, which for no entries is minus infinity.
template <class T>
struct Peak : Max<T> {
  SEGUE_INLINE T empty() const { return worst<T, Towards::largest>(); }
};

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
  SEGUE_INLINE T finish(const State& state, index_t /*count*/) const {
    return simd::convert<T>(state.first + math::log(state.second));
  }
};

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
  const V share_a = quotient(a.first, count);
  const V share_b = quotient(b.first, count);
  // Only halves of the largest numbers are sure to have a difference.
  const V scale = select(simd::fabs(a.second.first) > one, V(0.5), one);
  const V start = multiply(a.second.first, scale);
  const V gap = multiply(b.second.first, scale) - start;

  // The squares of these three add up to the variance.
  const auto within = [&](const V& spread, const V& share) SEGUE_INLINE_LAMBDA {
    const auto is_deviation = spread < zero;
    return multiply(select(is_deviation, simd::fabs(spread), one),
                    simd::sqrt(select(is_deviation, share, quotient(spread, count))));
  };
  const V within_a = within(a.second.second, share_a);
  const V within_b = within(b.second.second, share_b);
  const V between = multiply(simd::fabs(gap), quotient(simd::sqrt(multiply(share_a, share_b)), scale));
  const V largest = simd::maximum(simd::maximum(within_a, within_b), between);
  const auto squared = [&](const V& part) SEGUE_INLINE_LAMBDA {
    const V ratio = quotient(part, select(largest > zero, largest, one));
    return multiply(ratio, ratio);
  };
  const V deviation = multiply(largest, simd::sqrt(V(squared(within_a) + squared(within_b) + squared(between))));
  const V squares = multiply(multiply(deviation, deviation), count);
  return {quotient(V(start + multiply(gap, share_b)), scale),
          select(squares > V(max_squares) || (squares < V(min_squares) && deviation > zero), V(-deviation), squares)};
}

template <class T>
struct Variance : Reducer<Variance<T>, T, T, Moments<double>> {
  /// The squares of narrower types all fit a `double`.
  static constexpr bool can_leave_range = std::is_same_v<T, double>;

  SEGUE_INLINE Moments<double> identity() const { return {}; }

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

  SEGUE_INLINE T finish(const Moments<double>& state, index_t /*count*/) const {
    const double spread = state.second.second;
    return simd::convert<T>(can_leave_range && spread < 0 ? simd::multiply(spread, spread) : spread / state.first);
  }
};

/// Takes the root in `double`, so a variance that a narrower `T` cannot hold does no harm.
template <class T>
struct Deviation : Variance<T> {
  SEGUE_INLINE T finish(const Moments<double>& state, index_t /*count*/) const {
    const double spread = state.second.second;
    return simd::convert<T>(this->can_leave_range && spread < 0 ? -spread : simd::sqrt(spread / state.first));
  }
};

/// A user's reducer, called for one lane at a time.
template <class T, class Custom>
struct User : Reducer<User<T, Custom>, T, T, T> {
  static constexpr bool takes_packs = false;
  Custom custom;

  SEGUE_INLINE T identity() const { return static_cast<T>(custom.identity()); }
  SEGUE_INLINE T empty() const { return identity(); }
  SEGUE_INLINE T combine(const T& a, const T& b) const { return static_cast<T>(custom(a, b)); }
};

template <class Base>
struct WithEmptyValue : Base {
  typename Base::Result value;

  SEGUE_INLINE typename Base::Result empty() const { return value; }
};

template <class Base>
struct InAnyOrder : Base {
  using Total = typename Base::Partial;
  static constexpr bool ignores_order = true;
};

/// Whether the order of a scan's steps shows in its results, so that a sum of terms that are never negative could fall.
template <class R>
inline constexpr bool is_rounded_sum = R::starts_at_zero && Real<typename R::Total>;

/// The result for `count` entries whose state is `state`.
template <class R, class State>
SEGUE_INLINE typename R::Result result_of(const R& reducer, const State& state, index_t count) {
  if constexpr (!is_plain<R>) {
    if (count == 0) return reducer.empty();
  }
  return reducer.finish(state, count);
}

/// `lift` for any reducer, of a pack from the row of one entry.
template <class R, class V>
SEGUE_INLINE auto lift(const R& reducer, const V& value, [[maybe_unused]] index_t entry) {
  if constexpr (R::is_positional) {
    return reducer.lift(value, simd::splat<simd::lanes_of<V>>(entry));
  } else {
    return reducer.lift(value);
  }
}

/// `state` and one more entry, of whose row `value` is a pack.
template <class R, class State, class V>
SEGUE_INLINE State take(const R& reducer, const State& state, const V& value, index_t entry) {
  if constexpr (std::is_same_v<typename R::Monoid, Variance<typename R::Input>>) {
    return reducer.template combine<true>(state, lift(reducer, value, entry));
  } else {
    return reducer.combine(state, lift(reducer, value, entry));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET::reducers
SEGUE_END_PRECISE

#pragma once

// Exponentials and logarithms for builds in which the compiler may reorder arithmetic. xsimd's depend on the order of
// their operations and on infinite constants, and -ffast-math keeps neither. Here every step is pinned, so a value that
// is computed twice has the same bits.

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>
#include <segue/simd/exact.hpp>

#ifdef SEGUE_SIMD_BYTES

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd::series {

template <class V>
struct Format {
  using T = element_of<V>;
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using Words = std::conditional_t<lanes_of<V> == 1, Word, Raw<Word, lanes_of<V>>>;

  static constexpr bool is_wide = sizeof(T) == 8;
  static constexpr Word fraction_bits = std::numeric_limits<T>::digits - 1;
  /// In a number of this size, the last bit counts ones.
  static constexpr T units = Word{1} << fraction_bits;
  static constexpr T bias = std::numeric_limits<T>::max_exponent - 1;
};

/// The first part of log(2) is so short that its product with any exponent is exact.
inline constexpr double ln2_head = 0x1.62e4p-1;
inline constexpr double ln2_tail = 0x1.7f7d1cf79abcap-20;

template <class V, class Number>
SEGUE_INLINE V plus(const V& a, const Number& b) {
  if constexpr (std::is_same_v<Number, V>) {
    return opaque(V(a + b));
  } else {
    return plus(a, constant<V>(b));
  }
}

template <class V>
SEGUE_INLINE V minus(const V& a, const V& b) {
  return opaque(V(a - b));
}

template <class V>
SEGUE_INLINE V times(const V& a, double b) {
  return multiply(a, constant<V>(b));
}

/// `a * b + c`, in one instruction if the processor has it.
template <class V>
SEGUE_INLINE V multiply_add(const V& a, const V& b, const V& c) {
#if SEGUE_SIMD_BYTES == 64 || (defined(__AVX2__) && defined(__FMA__)) || defined(__aarch64__)
  return through_batch([](auto x, auto y, auto z) SEGUE_INLINE_LAMBDA { return xsimd::fma(x, y, z); }, a, b, c);
#else
  return plus(multiply(a, b), c);
#endif
}

/// `k` must be whole, and the result a normal number.
template <class V>
SEGUE_INLINE V two_to(const V& k) {
  using F = Format<V>;
  return opaque(bits_as<V>(bits_as<typename F::Words>(plus(k, F::units + F::bias)) << F::fraction_bits));
}

/// A power of two and `rest` such that `exp(x)` is `power * (1 + rest)`.
template <class V>
SEGUE_INLINE Pair<V, V> split_exp(const V& x) {
  using F = Format<V>;
  constexpr int terms = F::is_wide ? 13 : 7;
  constexpr auto inverse_factorials = [] {
    Array<double, terms + 1> result{1};
    for (int n = 1; n <= terms; ++n) result[n] = result[n - 1] / n;
    return result;
  }();
  const V offset = constant<V>(F::units + F::bias);
  const V biased = multiply_add(x, constant<V>(std::numbers::log2e), offset);
  const V k = minus(biased, offset);
  const V r = multiply_add(k, constant<V>(-ln2_tail), multiply_add(k, constant<V>(-ln2_head), x));
  const V square = multiply(r, r);
  // The terms go in pairs, which do not wait for each other.
  const auto pair = [&](int n) SEGUE_INLINE_LAMBDA {
    return multiply_add(r, constant<V>(inverse_factorials[n + 1]), constant<V>(inverse_factorials[n]));
  };
  V sum = pair(terms - 1);
  SEGUE_UNROLL
  for (int n = terms - 3; n >= 2; n -= 2) sum = multiply_add(sum, square, pair(n));
  return {opaque(bits_as<V>(bits_as<typename F::Words>(biased) << F::fraction_bits)), multiply_add(square, sum, r)};
}

/// Gives 0 in place of a subnormal number, and infinity a little early.
template <class V>
SEGUE_INLINE V exp_of_moderate(const V& x) {
  using Limits = std::numeric_limits<element_of<V>>;
  const V high = constant<V>(Limits::max_exponent * std::numbers::ln2);
  const auto is_low = x < constant<V>((Limits::min_exponent - 1) * std::numbers::ln2);
  const V zero = constant<V>(0);
  const auto [power, rest] = split_exp(opaque(select(is_low, zero, select(x > high, high, x))));
  return select(is_low, zero, multiply(plus(rest, 1), power));
}

template <class V>
SEGUE_INLINE V tanh(const V& x) {
  const V zero = constant<V>(0);
  const V saturated = constant<V>(20);
  const auto [power, rest] = split_exp(times(select(fabs(x) > saturated, saturated, fabs(x)), 2));
  const V growth = multiply_add(power, rest, plus(power, -1));
  const V result = quotient(growth, plus(growth, 2));
  return select(x < zero, negate(result), select(x > zero, result, x));
}

/// `k` and `f` such that a normal, positive `x` is `2^k * (1 + f)`, where `1 + f` lies within a factor of sqrt(2) of 1.
template <class V>
SEGUE_INLINE Pair<V, V> split_power_of_two(const V& x) {
  using F = Format<V>;
  using Word = typename F::Word;
  constexpr auto least = std::bit_cast<Word>(std::numbers::sqrt2_v<typename F::T> / 2);
  const auto shifted = bits_as<typename F::Words>(opaque(x)) + (std::bit_cast<Word>(typename F::T{1}) - least);
  return {plus(bits_as<V>(shifted >> F::fraction_bits | std::bit_cast<Word>(F::units)), -(F::units + F::bias)),
          plus(bits_as<V>((shifted & ((Word{1} << F::fraction_bits) - 1)) + least), -1)};
}

/// `log(2^k * (1 + f))`.
template <class V>
SEGUE_INLINE V log_of_split(const V& k, const V& f) {
  constexpr int terms = Format<V>::is_wide ? 10 : 4;
  // log(1 + f) is 2 atanh(s), and 2s is f - fs.
  const V s = quotient(f, plus(f, 2));
  const V square = multiply(s, s);
  const V fourth = multiply(square, square);
  const auto pair = [&](int n) SEGUE_INLINE_LAMBDA {
    return multiply_add(square, constant<V>(2.0 / (2 * n + 3)), constant<V>(2.0 / (2 * n + 1)));
  };
  V sum = pair(terms - 1);
  SEGUE_UNROLL
  for (int n = terms - 3; n >= 1; n -= 2) sum = multiply_add(sum, fourth, pair(n));
  const V small = multiply_add(s, minus(multiply(sum, square), f), times(k, ln2_tail));
  return multiply_add(k, constant<V>(ln2_head), plus(f, small));
}

template <class V>
SEGUE_NOINLINE V log_of_any(V x) {
  using Limits = std::numeric_limits<element_of<V>>;
  const V zero = constant<V>(0);
  const auto is_tiny = x < V(Limits::min());
  const auto [k, f] = split_power_of_two(select(is_tiny, times(x, 0x1p64), x));
  const V result = select(x <= V(Limits::max()), log_of_split(select(is_tiny, plus(k, -64), k), f), x);
  return select(x > zero, result, select(x == zero, constant<V>(-plus_infinity()), constant<V>(not_a_number())));
}

template <class V>
SEGUE_INLINE V log(const V& x) {
  using Limits = std::numeric_limits<element_of<V>>;
  if (__builtin_expect(any(!(x >= V(Limits::min()) && x <= V(Limits::max()))), 0)) return log_of_any(x);
  const auto [k, f] = split_power_of_two(x);
  return log_of_split(k, f);
}

/// The second term gives back what `1 + x` rounded away.
template <class V>
SEGUE_INLINE V log1p(const V& x) {
  const V zero = constant<V>(0);
  const V sum = plus(opaque(x), 1);
  const auto is_finite = sum > zero && sum <= V(std::numeric_limits<element_of<V>>::max());
  return select(x == zero, x, plus(log(sum), select(is_finite, quotient(minus(x, plus(sum, -1)), sum), zero)));
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd::series
SEGUE_END_PRECISE

#endif
